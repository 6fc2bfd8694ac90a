#include "table/list.h"

#include <errno.h>

#include "lib/util/path.h"

const char *fp_list_name(const fp_inputs *inputs) {
    return strcmp(inputs->list, "-") ? inputs->list : "standard input";
}

bool fp_list_finish(const fp_list *list, fp_error *error) {
    int failure = list->stream.failure;
    if (!failure)
        return true;
    bool url = failure == ENOENT && fp_path_is_url(fp_text_of(list->inputs->list));
    fp_error_set(error, FP_FATAL, "%s: %s", fp_list_name(list->inputs),
                 url ? FP_URL_ADVICE : fp_stream_failure(&list->stream));
    if (failure == EISDIR)
        fp_error_append(error, "; %s", fp_advice_for_videos(list->inputs));
    return false;
}

bool fp_list_open(fp_list *list, const fp_inputs *inputs, fp_waiter waiter, fp_error *error) {
    *list = (fp_list){.inputs = inputs};
    bool ok = fp_stream_open(&list->stream, inputs->list, waiter) && fp_detect_format(list, error);
    return fp_list_finish(list, error) && (ok || fp_fail_in(error, "%s", fp_list_name(inputs)));
}

fp_text fp_split_labels(fp_text *line) {
    *line = fp_text_trim(*line);
    const char *start = line->data, *end = start + line->size;
    for (;;) {
        const char *word_end = start + line->size, *word = word_end;
        while (word > start && fp_is_digit(word[-1]))
            word--;
        if (word == word_end || word_end - word > 18)
            break;
        word -= word > start && word[-1] == '-';
        if (word == start || !fp_is_space(word[-1]))
            break;
        while (fp_is_space(word[-1]))
            word--;
        *line = fp_text_between(start, word);
    }
    return fp_text_trim(fp_text_between(start + line->size, end));
}

static bool next_line(fp_list *list, fp_item *item) {
    fp_stream *stream = &list->stream;
    bool exact = list->inputs->null_separated;
    fp_text line;
    for (fp_line_status status; (status = fp_stream_peek_line(stream, 0, &line)) != FP_LINE_NONE;) {
        int64_t number = stream->line;
        fp_stream_skip_line(stream, line);
        line.size -= line.data[line.size - 1] == stream->newline;
        while (!exact && line.size && line.data[line.size - 1] == '\r')
            line.size--;
        if (!exact && fp_text_starts(line, "\xef\xbb\xbf")) /* where files were joined */
            line = fp_text_after(line, 3);
        if (status == FP_LINE_TOO_LONG) {
            fp_error problem = {FP_BAD_ROW, "the line is past the limit of 32 MiB"};
            *item = fp_problem_item(&list->problem, (fp_text){0}, number, &problem, line);
            return true;
        }
        if (exact ? line.size : fp_text_trim(line).size) {
            fp_item_kind kind = exact                            ? FP_ITEM_PATH
                                : list->format == FP_LIST_JSONL  ? FP_ITEM_JSON
                                : list->format == FP_LIST_LABELS ? FP_ITEM_LABELS
                                                                 : FP_ITEM_LINE;
            *item = (fp_item){.text = line, .line = number, .kind = kind};
            return true;
        }
    }
    return false;
}

bool fp_list_next(fp_list *list, fp_item *item) {
    fp_error problem;
    bool bad;
    *item = (fp_item){0};
    if (list->format == FP_LIST_CSV) {
        fp_csv_status status = fp_csv_next(&list->csv, &list->stream, &item->line, &problem);
        if (status == FP_CSV_END)
            return false;
        item->kind = FP_ITEM_CELLS;
        item->text = fp_buffer_text(&list->csv.row.text);
        bad = status == FP_CSV_BAD_ROW;
    } else if (list->format == FP_LIST_JSON) {
        fp_array_status status =
            fp_json_array_next(&list->array, &list->stream, &item->text, &item->line, &problem);
        if (status == FP_ARRAY_END)
            return false;
        item->kind = FP_ITEM_JSON;
        bad = status == FP_ARRAY_BAD_ROW;
    } else {
        return next_line(list, item);
    }
    if (bad)
        *item = fp_problem_item(&list->problem, (fp_text){0}, item->line, &problem, item->text);
    return true;
}

void fp_list_close(fp_list *list) {
    fp_stream_close(&list->stream);
    fp_csv_free(&list->csv);
    fp_buffer_free(&list->array.lead);
    fp_buffer_free(&list->problem);
}
