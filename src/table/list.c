/* The format is decided by the first line if possible, so that a slow pipe is not held up. It never
 * depends on how much text happens to have arrived. */
#include "table/list.h"

#include <errno.h>

#include "lib/io/file_type.h"
#include "lib/io/paths.h"
#include "lib/util/limits.h"
#include "lib/util/text.h"
#include "table/format.h"
#include "table/formats/csv.h"

enum { LINES_FOR_FORMAT = 30 };

static bool start_as(fp_list *list, const fp_format *format, fp_error *error) {
    list->format = format;
    return !format->start || format->start(list, error);
}

/* The format whose `detect` accepts the list, or NULL. If the user named one, only that is
 * tried. */
static const fp_format *format_of_start(fp_list *list, const fp_format *named) {
    for (const fp_format *const *format = fp_formats; *format; format++)
        if ((!named || *format == named) && (*format)->detect && (*format)->detect(list))
            return *format;
    return NULL;
}

/* The format that the line is a row of. NULL if the line could also be a title or a header. */
static const fp_format *format_of_line(const fp_list *list, fp_text line) {
    for (const fp_format *const *format = fp_formats; *format; format++)
        if ((*format)->detect_line && (*format)->detect_line(list, line))
            return *format;
    return NULL;
}

static bool has_delimiter(fp_text line) {
    return fp_text_count(line, ',') || fp_text_count(line, ';') || fp_text_count(line, '\t');
}

/* For text in which no header was found: looks for rows below the first line, which ends at `from`.
 * On failure, `error` keeps its message about the missing header. */
static bool start_below_title(fp_list *list, size_t from, bool is_delimited, fp_error *error) {
    fp_text line;
    for (int i = 0; i < LINES_FOR_FORMAT && fp_stream_peek_nonblank(&list->stream, &from, &line);
         i++) {
        const fp_format *format = format_of_line(list, line);
        bool has_columns = format && format->has_columns;
        if (is_delimited && !has_columns && has_delimiter(line))
            return false;
        if (format)
            return start_as(list, format, error);
    }
    if (is_delimited || list->inputs->path_column || list->inputs->path_template)
        return false;
    return start_as(list, &fp_plain_list_format, error);
}

static bool start_by_lines(fp_list *list, fp_error *error) {
    size_t from = 0;
    fp_text line;
    if (!fp_stream_peek_nonblank(&list->stream, &from, &line))
        return start_as(list, &fp_plain_list_format, error);
    if (memchr(line.data, '\0', line.size))
        return fp_fatal(error, "it holds NUL bytes: give -0 for a NUL-separated list, and save "
                               "UTF-16 with a BOM");
    /* A first line such as `video` is a header, even if a folder of that name exists. */
    if (!fp_is_path_header(list->inputs, line) && fp_input_exists(list->inputs, line))
        return start_as(list, &fp_plain_list_format, error);
    const fp_format *format = format_of_line(list, line);
    if (format)
        return start_as(list, format, error);

    bool is_delimited;
    if (!fp_csv_start(list, (fp_tsv){0}, &is_delimited, error))
        return start_below_title(list, from, is_delimited, error);
    list->format = &fp_csv_format;
    return true;
}

static bool names_parquet(fp_list *list) {
    size_t from = 0;
    fp_text line;
    return fp_stream_peek_nonblank(&list->stream, &from, &line) &&
           fp_archive_format_of(line) == &fp_parquet_archive;
}

static bool check_columns(fp_list *list, fp_error *error) {
    const fp_inputs *inputs = list->inputs;
    if (list->format->has_columns || !fp_text_trim(fp_stream_unread(&list->stream)).size)
        return true;
    if (inputs->rows != FP_ROWS_NAME_VIDEOS)
        return fp_fatal(error, "this is not JSON Lines, JSON, CSV or TSV with a header; a plain "
                               "list of videos goes to --from, of probe or sample");
    bool lacks_template = inputs->path_template && list->format == &fp_plain_list_format;
    bool needs_clips = (inputs->clips_column || inputs->start_column) && !names_parquet(list);
    if (inputs->path_column || needs_clips || lacks_template)
        return fp_fatal(error, "this is a plain list, and the column options need a table");
    return true;
}

static void choose_line_ends(fp_list *list) {
    if (list->inputs->null_separated) {
        list->stream.newline = '\0';
        return;
    }
    char marks[2];
    fp_stream_peek_start(&list->stream, marks);
    if (marks[0] != '[' || marks[1] != '{') /* a JSON array may be one very long line */
        fp_stream_choose_newline(&list->stream);
}

/* Advice if the list is some other known type of file, or NULL. In a -0 list, NULs do not mean
 * binary data, so only the first name is examined. */
static const char *advice_for_other_files(fp_list *list) {
    fp_text head = fp_stream_unread(&list->stream);
    if (list->inputs->null_separated) {
        fp_stream_peek_line(&list->stream, 0, &head);
        head.size -= head.size && !head.data[head.size - 1];
    }
    return fp_advice_for_file_type(head);
}

static bool fail_on_videos(const fp_list *list, fp_error *error) {
    fp_text name = fp_text_of(list->inputs->list);
    if (list->format && list->format->is_binary)
        return false;
    if (fp_has_extension(name, NULL) || fp_archive_format_of(name))
        return fp_fatal(error, "%s", fp_advice_for_videos(list->inputs));
    if (fp_is_binary(fp_stream_unread(&list->stream)))
        fp_error_append(error, "; %s", fp_advice_for_videos(list->inputs));
    return false;
}

/* Sets the format of a list whose stream is open, and calls the format's `start`. */
static bool detect_format(fp_list *list, fp_error *error) {
    choose_line_ends(list);
    const fp_format *named = fp_named_format(list->inputs);
    const fp_format *detected = format_of_start(list, named);
    const char *advice = detected ? NULL : advice_for_other_files(list);
    if (advice)
        return fp_fatal(error, "%s", advice);

    const fp_format *format = detected ? detected : named;
    bool ok = format ? start_as(list, format, error) : start_by_lines(list, error);
    if (ok && check_columns(list, error))
        return true;
    return fail_on_videos(list, error);
}

bool fp_list_finish(const fp_list *list, fp_error *error) {
    int failure = list->stream.failure;
    if (list->fault && list->fault->cause != FP_OK)
        return fp_fatal(error, "%s: %s", fp_list_name(list->inputs), list->fault->message);
    if (!failure)
        return true;
    bool url = failure == ENOENT && !list->inputs->remote &&
               fp_path_is_url(fp_text_of(list->inputs->list));
    fp_error_set(error, FP_FATAL, "%s: %s", fp_list_name(list->inputs),
                 url ? FP_URL_ADVICE : fp_stream_failure(&list->stream));
    if (failure == EISDIR)
        fp_error_append(error, "; %s", fp_advice_for_videos(list->inputs));
    return false;
}

static bool is_called_parquet(const fp_inputs *inputs) {
    const char *name = inputs->list;
    fp_access access = {.remote = inputs->remote, .is_archive = true};
    fp_path_status status;
    return fp_archive_format_of(fp_text_of(name)) == &fp_parquet_archive &&
           !fp_stat_path(access, name, &status) && !status.is_folder && status.size;
}

/* Tries the list as Parquet, without reading any of it in this process. *ok says whether that
 * worked. Returns false if the file is not Parquet at all, and so may be text. */
static bool try_as_parquet(fp_list *list, bool *ok, fp_error *error) {
    list->format = &fp_parquet_format;
    *ok = list->format->start(list, error);
    return *ok || list->fault->cause != FP_NOT_VIDEO;
}

static bool open_stream(fp_list *list, fp_wait_hook wait_hook) {
    const fp_inputs *inputs = list->inputs;
    if (inputs->list_text.data) {
        fp_buffer copy = {0};
        fp_put_text(&copy, inputs->list_text);
        fp_stream_of_bytes(&list->stream, copy);
        list->stream.offset = 0; /* unlike a pipe, it can be opened again */
        return true;
    }
    if (fp_inputs_take_as_url(inputs, inputs->list))
        return fp_stream_open_url(&list->stream, inputs->remote, inputs->list, wait_hook);
    return fp_stream_open(&list->stream, inputs->list, wait_hook);
}

bool fp_list_open(fp_list *list, const fp_inputs *inputs, fp_wait_hook wait_hook,
                  fp_request_worker worker, fp_error *error) {
    const fp_list unopened = {
        .inputs = inputs, .stream = {.descriptor = -1, .wait_hook = wait_hook}, .worker = worker};
    const fp_format *named = fp_named_format(inputs);
    bool ok;
    *list = unopened;
    bool allows_parquet = !inputs->list_text.data && (!named || named == &fp_parquet_format);
    bool may_be_parquet = allows_parquet && is_called_parquet(inputs);
    if (allows_parquet && !may_be_parquet &&
        !fp_find_parts(&list->parts, inputs, inputs->list, wait_hook, error)) {
        error->cause = FP_FATAL;
        return fp_fail_in(error, "%s", inputs->list);
    }
    if (list->parts.names.count) {
        try_as_parquet(list, &ok, error);
    } else if (!may_be_parquet || !try_as_parquet(list, &ok, error)) {
        fp_list_close(list);
        *list = unopened;
        ok = open_stream(list, wait_hook) && detect_format(list, error);
    }
    if (!fp_list_finish(list, error))
        return false;
    return ok || fp_fail_in(error, "%s", fp_list_name(inputs));
}

void fp_list_close(fp_list *list) {
    fp_stream_close(&list->stream);
    if (list->state)
        list->format->close(list->state);
    fp_parts_free(&list->parts);
    fp_buffer_free(&list->problem);
}

bool fp_next_line(fp_list *list, fp_item_kind kind, fp_item *item) {
    fp_stream *stream = &list->stream;
    bool exact = list->inputs->null_separated;
    fp_text line;
    for (fp_line_status status; (status = fp_stream_peek_line(stream, 0, &line)) != FP_LINE_NONE;) {
        int64_t number = stream->line;
        fp_stream_skip_line(stream, line);
        line.size -= line.data[line.size - 1] == stream->newline;
        while (!exact && line.size && line.data[line.size - 1] == '\r')
            line.size--;
        if (!exact &&
            fp_text_starts(line, "\xef\xbb\xbf")) /* a byte order mark, where files were joined */
            line = fp_text_after(line, 3);
        if (status == FP_LINE_TOO_LONG) {
            fp_error problem = {FP_BAD_ROW, "the line is past the limit of 32 MiB"};
            *item = fp_problem_item(&list->problem, (fp_text){0}, number, &problem, line);
            return true;
        }
        if (exact ? line.size : fp_text_trim(line).size) {
            *item = (fp_item){.text = line, .line = number, .kind = kind};
            return true;
        }
    }
    return false;
}
