/* Tells a list's format by its content. It decides on the first line where it can, so that a slow
 * pipe is not held up, and never by how much happens to have arrived. */
#include "lib/io/file_type.h"
#include "lib/util/json.h"
#include "lib/util/limits.h"
#include "lib/util/path.h"
#include "table/list.h"
#include "table/names.h"
#include "table/template.h"

enum { LINES_FOR_FORMAT = 30, LINES_FOR_LABELS = 1000 };

/* Gives the next line that is not blank, trimmed, without consuming it. */
static bool look_ahead(fp_stream *stream, size_t *from, fp_text *line) {
    for (fp_line_status status;
         *from <= FP_MAX_ROW_BYTES &&
         (status = fp_stream_peek_line(stream, *from, line)) != FP_LINE_NONE;) {
        *from += line->size;
        if ((*line = fp_text_trim(*line)).size || status == FP_LINE_TOO_LONG)
            return true;
    }
    return false;
}

static bool has_column(void *names, fp_text name, fp_text *value, fp_error *error) {
    *value = fp_text_of("0");
    return fp_csv_column(names, name) >= 0 ||
           fp_fatal(error, "no column is called '%.*s' (--path-template)", FP_SHOW(name));
}

static bool gives_paths(const fp_inputs *inputs, const fp_csv_row *names, fp_error *error) {
    if (inputs->path_template) {
        fp_buffer ignored = {0};
        bool ok =
            fp_template_expand(inputs->path_template, has_column, (void *)names, &ignored, error);
        fp_buffer_free(&ignored);
        return ok;
    }
    if (inputs->path_column)
        return fp_csv_column(names, fp_text_of(inputs->path_column)) >= 0 ||
               fp_fatal(error, "no column is called '%s' (--path-column)", inputs->path_column);
    fp_text rest = fp_text_of(FP_PATH_COLUMNS);
    for (fp_text name; fp_text_split(&rest, ',', &name);)
        if (fp_csv_column(names, fp_text_trim(name)) >= 0)
            return true;
    return fp_fatal(error, "no column is called " FP_PATH_COLUMNS
                           ": give --path-column or --path-template");
}

static bool is_header(const void *inputs, const fp_csv_row *names) {
    fp_error ignored;
    return gives_paths(inputs, names, &ignored);
}

static bool fail_without_header(const fp_list *list, fp_error *error) {
    gives_paths(list->inputs, &list->csv.header, error);
    error->cause = FP_FATAL;
    fp_error_append(error, "; the columns are:");
    fp_text rest = fp_buffer_text(&list->csv.header.text);
    for (fp_text name; fp_csv_cell(&rest, &name);)
        fp_error_append(error, " %.*s%s", FP_SHOW(name), rest.size ? "," : "");
    return false;
}

/* The first two characters that are not white space. A whole array may be one line. */
static void first_marks(fp_stream *stream, char marks[2]) {
    for (size_t at = 0, found = 0; found < 2 && at < FP_MAX_ROW_BYTES; at++) {
        if (at == fp_stream_unread(stream).size && !fp_stream_more(stream))
            return;
        char c = fp_stream_unread(stream).data[at];
        if (!fp_is_space(c))
            marks[found++] = c;
    }
}

/* Objects spread over several lines are read like an array's. */
static fp_list_format format_of_objects(fp_stream *stream, size_t from, fp_text first) {
    fp_text value, second;
    fp_json json = fp_json_of(first);
    if (fp_json_value(&json, &value) || json.at != json.end)
        return FP_LIST_JSONL;
    return look_ahead(stream, &from, &second) && second.size && second.data[0] != '{'
               ? FP_LIST_JSON
               : FP_LIST_JSONL;
}

static bool is_labelled(const fp_list *list, fp_text line) {
    return fp_split_labels(&line).size &&
           (fp_has_extension(line, NULL) || fp_has_extension(line, list->inputs->extensions) ||
            fp_input_exists(list->inputs, line));
}

/* FP_LIST_AUTO where the line could also be a title or a header. */
static fp_list_format format_of_line(const fp_list *list, fp_text line) {
    if (fp_text_starts(line, "{\""))
        return FP_LIST_JSONL;
    if (fp_text_is(line, "[") || fp_text_starts(line, "[{\""))
        return FP_LIST_JSON;
    if (fp_has_extension(line, NULL) || fp_has_extension(line, "tar") ||
        (fp_path_is_url(line) && !memchr(line.data, ' ', line.size)))
        return FP_LIST_PATHS;
    return is_labelled(list, line) ? FP_LIST_LABELS : FP_LIST_AUTO;
}

static bool names_a_file(const fp_inputs *inputs, fp_text line) {
    /* A table of one column may well lie beside a folder called video. */
    fp_csv_row name = {.text = {.data = (char *)line.data, .size = line.size}};
    return !is_header(inputs, &name) && fp_input_exists(inputs, line);
}

static bool tell_format(fp_list *list, fp_error *error) {
    const fp_inputs *inputs = list->inputs;
    fp_stream *stream = &list->stream;
    char marks[2] = {0};
    first_marks(stream, marks);
    size_t from = 0;
    fp_text line;
    bool json = marks[0] == '[' && marks[1] && strchr("{\"]", marks[1]);
    list->format = json ? FP_LIST_JSON : FP_LIST_PATHS;
    if (json || !look_ahead(stream, &from, &line))
        return true;
    if (memchr(line.data, '\0', line.size))
        return fp_fatal(error, "it holds NUL bytes: give -0 for a NUL-separated list, and save "
                               "UTF-16 with a BOM");
    if (marks[0] == '{' && (marks[1] == '"' || marks[1] == '}')) {
        list->format = format_of_objects(stream, from, line);
        return true;
    }
    if (names_a_file(inputs, line))
        return true;
    if ((list->format = format_of_line(list, line)))
        return true;
    if (fp_csv_find_header(&list->csv, stream, is_header, inputs)) {
        list->format = FP_LIST_CSV;
        return true;
    }
    bool delimited = list->csv.header.count > 1;
    for (int i = 0; i < LINES_FOR_FORMAT && !list->format && look_ahead(stream, &from, &line);
         i++) {
        list->format = format_of_line(list, line);
        if (delimited && !fp_list_is_json(list) &&
            fp_text_count(line, ',') + fp_text_count(line, ';') + fp_text_count(line, '\t'))
            return fail_without_header(list, error);
    }
    if (!list->format && (delimited || inputs->path_column || inputs->path_template))
        return fail_without_header(list, error);
    list->format = list->format ? list->format : FP_LIST_PATHS;
    return true;
}

static bool has_label_lists(fp_stream *stream) {
    size_t from = 0;
    fp_text line;
    for (int i = 0; i < LINES_FOR_LABELS && look_ahead(stream, &from, &line); i++) {
        fp_text labels = fp_split_labels(&line);
        if (fp_text_count(labels, ' ') + fp_text_count(labels, '\t'))
            return true;
    }
    return false;
}

/* Up to the first NUL, which in a -0 list is no sign of binary data. */
static const char *advice_for_names(fp_stream *stream) {
    fp_text first;
    fp_stream_peek_line(stream, 0, &first);
    first.size -= first.size && !first.data[first.size - 1];
    return fp_advice_for_file_type(first);
}

static const char *choose_line_ends(fp_list *list) {
    fp_stream *stream = &list->stream;
    if (list->inputs->null_separated) {
        stream->newline = '\0';
        return advice_for_names(stream);
    }
    char marks[2] = {0};
    first_marks(stream, marks);
    if (marks[0] != '[' || marks[1] != '{') /* an array may well be one long line */
        fp_stream_choose_newline(stream);
    return fp_advice_for_file_type(fp_stream_unread(stream));
}

static void take_named_format(fp_list *list) {
    const fp_inputs *inputs = list->inputs;
    list->format = inputs->null_separated ? FP_LIST_PATHS : (fp_list_format)inputs->format;
    if (list->format != FP_LIST_PLAIN_TSV && list->format != FP_LIST_QUOTED_TSV)
        return;
    fp_tsv_style style = list->format == FP_LIST_PLAIN_TSV ? FP_TSV_PLAIN : FP_TSV_QUOTED;
    list->csv.tsv = (fp_tsv){.style = style, .is_certain = true};
    list->format = FP_LIST_CSV;
}

static bool find_format(fp_list *list, fp_error *error) {
    const fp_inputs *inputs = list->inputs;
    fp_stream *stream = &list->stream;
    take_named_format(list);
    if (list->format == FP_LIST_CSV && !fp_csv_find_header(&list->csv, stream, is_header, inputs))
        return fail_without_header(list, error);
    if (!list->format && !tell_format(list, error))
        return false;
    list->labels_are_lists = list->format == FP_LIST_LABELS && has_label_lists(stream);

    bool has_columns = list->format == FP_LIST_CSV || fp_list_is_json(list);
    if (has_columns || !fp_text_trim(fp_stream_unread(stream)).size)
        return true;
    if (inputs->rows != FP_ROWS_NAME_VIDEOS)
        return fp_fatal(error, "this is not JSON Lines, JSON, CSV or TSV with a header; a plain "
                               "list of videos goes to --from");
    if (inputs->path_column || inputs->clips_column ||
        (inputs->path_template && list->format == FP_LIST_PATHS))
        return fp_fatal(error, "this is a plain list, and the column options need a table");
    return true;
}

bool fp_detect_format(fp_list *list, fp_error *error) {
    const fp_inputs *inputs = list->inputs;
    const char *advice = choose_line_ends(list);
    if (advice)
        return fp_fatal(error, "%s", advice);
    if (find_format(list, error))
        return true;
    if (fp_has_extension(fp_text_of(inputs->list), FP_VIDEO_EXTENSIONS ",tar"))
        return fp_fatal(error, "%s", fp_advice_for_videos(inputs));
    if (fp_is_binary(fp_stream_unread(&list->stream)))
        fp_error_append(error, "; %s", fp_advice_for_videos(inputs));
    return false;
}
