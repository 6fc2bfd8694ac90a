/* The formats without a header. `list` has a path on each line, or with -0 before each NUL. */
#include <stdlib.h>

#include "lib/io/paths.h"
#include "lib/util/text.h"
#include "table/format.h"
#include "table/list.h"
#include "table/parser.h"
#include "text/json.h"
#include "text/numbers.h"

static bool detect_path_line(const fp_list *list, fp_text line) {
    bool is_url = fp_path_is_url(line) && !memchr(line.data, ' ', line.size);
    return fp_has_extension(line, NULL) || fp_archive_format_of(line) || is_url;
}

static bool next_path(fp_list *list, fp_item *item) {
    return fp_next_line(list, list->inputs->null_separated ? FP_ITEM_PATH : FP_ITEM_LINE, item);
}

static bool split_path(fp_parser *parser, const fp_item *item, fp_error *error) {
    parser->row.path = fp_tidy_path(parser->layout->inputs, item->text);
    return true;
}

const fp_format fp_plain_list_format = {
    .name = "list",
    .detect_line = detect_path_line,
    .next = next_path,
    .split = split_path,
};

/* `labels` has a path and its integer labels on each line, as the lists of mmaction2 do. */

enum { LINES_FOR_LABELS = 1000 };

/* Removes the integers from the end of a line, and returns them. */
static fp_text split_labels(fp_text *line) {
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

static bool detect_labels_line(const fp_list *list, fp_text line) {
    return split_labels(&line).size &&
           (fp_has_extension(line, NULL) || fp_has_extension(line, list->inputs->extensions) ||
            fp_input_exists(list->inputs, line));
}

static bool has_label_lists(fp_stream *stream) {
    size_t from = 0;
    fp_text line;
    for (int i = 0; i < LINES_FOR_LABELS && fp_stream_peek_nonblank(stream, &from, &line); i++) {
        fp_text labels = split_labels(&line);
        if (fp_text_count(labels, ' ') + fp_text_count(labels, '\t'))
            return true;
    }
    return false;
}

static bool start_labels(fp_list *list, fp_error *error) {
    list->labels_are_lists = has_label_lists(&list->stream);
    return true;
}

static bool next_labels(fp_list *list, fp_item *item) {
    return fp_next_line(list, FP_ITEM_LABELS, item);
}

static bool split_path_and_labels(fp_parser *parser, const fp_item *item, fp_error *error) {
    fp_text line = item->text;
    fp_text labels = split_labels(&line);
    fp_buffer *out = &parser->memory;
    size_t count = 0;
    fp_put_char(out, '[');
    for (const char *at = labels.data, *end = at + labels.size; at < end;
         at = fp_skip_space(at, end)) {
        char *after;
        char digits[24] = {0};
        memcpy(digits, at, FP_MIN((size_t)(end - at), sizeof digits - 1));
        if (count++)
            fp_put_char(out, ',');
        fp_put_int(out, strtoll(digits, &after, 10));
        at += FP_MAX(after - digits, 1);
    }
    fp_put_char(out, ']');
    fp_text value = fp_buffer_text(out);
    if (!parser->layout->labels_are_lists && count <= 1)
        value = count ? fp_json_inside(value) : fp_text_of("-1");
    parser->row.path = line;
    *(fp_cell *)FP_APPEND(&parser->row.cells) =
        (fp_cell){.name = FP_LITERAL("path"), .value = line, .field = FP_PATH, .reserved = true};
    *(fp_cell *)FP_APPEND(&parser->row.cells) = (fp_cell){
        .name = FP_LITERAL("label"), .value = value, .field = FP_NO_FIELD, .is_json = true};
    return true;
}

const fp_format fp_labels_format = {
    .name = "labels",
    .detect_line = detect_labels_line,
    .start = start_labels,
    .next = next_labels,
    .split = split_path_and_labels,
};
