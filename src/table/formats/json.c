/* JSON. */
#include <stdlib.h>

#include "lib/util/limits.h"
#include "table/columns.h"
#include "table/format.h"
#include "table/list.h"
#include "table/parser.h"
#include "text/json.h"

/* Whether the text starts with an object. *line is then its first line, which ends at *from. */
static bool starts_with_object(fp_stream *stream, size_t *from, fp_text *line) {
    char marks[2];
    fp_first_marks(stream, marks);
    if (marks[0] != '{' || (marks[1] != '"' && marks[1] != '}'))
        return false;
    *from = 0;
    return fp_look_ahead(stream, from, line) && !memchr(line->data, '\0', line->size);
}

static bool is_reject(const fp_cells *cells) {
    if (cells->count < 3 || cells->count > 5)
        return false;
    for (size_t i = 0; i < cells->count; i++)
        if (fp_text_find_word("cause|message|path|line|row", '|', cells->at[i].name) < 0)
            return false;
    const fp_cell *cause = fp_columns_find(cells, fp_text_of("cause"));
    bool known = false;
    for (int i = FP_FIRST_REJECT; cause && fp_json_is_string(cause->value) && i < FP_CAUSE_COUNT;
         i++)
        known |= fp_text_is(fp_json_inside(cause->value), fp_cause_name((fp_cause)i));
    return known && fp_columns_find(cells, fp_text_of("message")) &&
           fp_columns_find(cells, fp_text_of("path"));
}

/* A line of a rejects file stands for the row that it holds, or else for its path. */
static bool unwrap_reject(fp_parser *parser, fp_error *error) {
    fp_row *row = &parser->row;
    const fp_cell *inner = fp_columns_find(&row->cells, fp_text_of("row"));
    row->path = fp_cell_text(fp_columns_find(&row->cells, fp_text_of("path")), &parser->memory);
    parser->original =
        inner ? inner->value : fp_columns_find(&row->cells, fp_text_of("path"))->value;
    row->cells.count = 0;
    if (parser->original.data[0] == '{')
        return fp_split_object(parser, parser->original, error);
    return row->path.size ||
           fp_fail(error, FP_BAD_ROW,
                   "this row could not be read the first time: mend it in its own file");
}

/* A format's `split`, for an object, a path in quotes, or a line of a rejects file. */
static bool split_json(fp_parser *parser, const fp_item *item, fp_error *error) {
    fp_text text = item->text, value;
    fp_json json = fp_json_of(text);
    if (fp_json_is_string(text) && fp_json_value(&json, &value) && fp_json_finish(&json, error)) {
        parser->row.path = fp_json_string_text(value, &parser->memory);
        parser->original = value;
        return true;
    }
    if (!fp_split_object(parser, text, error))
        return false;
    parser->original = text;
    return !is_reject(&parser->row.cells) || unwrap_reject(parser, error);
}

/* One big JSON array, or objects written one after another over several lines. */

/* A word or a character that is cut off fails a few bytes before the end of the text. */
enum { NEAR_THE_END = 16, LONGEST_LEAD = 256 };

typedef struct {
    bool inside;    /* the array's bracket is open */
    bool lost;      /* a broken row's end is still to be found */
    fp_buffer lead; /* how the latest row starts: its first key */
} json_array;

/* Reads on until the unread text is twice as long, so that rescanning a row stays linear. */
static void read_as_much_again(fp_stream *stream) {
    size_t size = fp_stream_unread(stream).size;
    size_t wanted = size < 1 << 16 ? 0 : FP_MIN(2 * size, FP_MAX_ROW_BYTES + 1U);
    while (fp_stream_more(stream) && fp_stream_unread(stream).size < wanted)
        continue;
}

/* The first key of the object that starts the text, with its quotes; empty where there is none. */
static fp_text lead_of(fp_text text) {
    const char *end = text.data + FP_MIN(text.size, LONGEST_LEAD),
               *key = fp_skip_space(text.data + 1, end);
    const char *close = text.data[0] == '{' && key < end && *key == '"'
                            ? memchr(key + 1, '"', (size_t)(end - key - 1))
                            : NULL;
    return close ? fp_text_between(key, close + 1) : (fp_text){"", 0};
}

/* Skips a broken row. Its brackets and quotes may not balance, so it also ends where an object
 * starts after a comma, with the key that rows start with. */
static void skip_broken_row(const json_array *array, fp_stream *stream) {
    int64_t depth = 0;
    bool in_string = false, escaped = false;
    for (char previous = 0;;) {
        while (fp_stream_unread(stream).size < LONGEST_LEAD && fp_stream_more(stream))
            continue;
        fp_text rest = fp_stream_unread(stream);
        if (!rest.size)
            return;
        char c = rest.data[0];
        bool next_row = c == '{' && previous == ',' && array->lead.size &&
                        fp_text_equal(lead_of(rest), fp_buffer_text(&array->lead));
        if (next_row || (previous && !in_string && depth <= 0 &&
                         (array->inside ? c == ',' || c == ']' || c == '{' : c == '[' || c == '{')))
            return;
        if (in_string)
            in_string = c != stream->newline && (escaped || c != '"');
        else
            in_string = c == '"';
        escaped = in_string && !escaped && c == '\\';
        depth += in_string ? 0 : (c == '{' || c == '[') - (c == '}' || c == ']');
        if (!fp_is_space(c) || !previous)
            previous = (char)(c ? c : '?');
        stream->line += c == stream->newline;
        stream->consumed++;
    }
}

/* Skips what stands between rows. False at the end of the text. */
static bool find_row(json_array *array, fp_stream *stream) {
    while (fp_stream_unread(stream).size || fp_stream_more(stream)) {
        char c = fp_stream_unread(stream).data[0];
        if (c == (array->inside ? ']' : '['))
            array->inside = !array->inside;
        else if (c != ',' && !fp_is_space(c))
            return true;
        stream->line += c == stream->newline;
        stream->consumed++;
    }
    return false;
}

static bool read_value(fp_stream *stream, fp_json *json, fp_text *value) {
    for (;; read_as_much_again(stream)) {
        *json = fp_json_of(fp_stream_unread(stream));
        bool whole = fp_json_value(json, value);
        bool may_go_on = whole ? json->at == json->end && fp_is_digit(json->at[-1])
                               : json->end - json->at < NEAR_THE_END;
        if (!may_go_on || stream->ended || json->end - json->start > FP_MAX_ROW_BYTES)
            return whole;
    }
}

static bool give_problem(fp_list *list, const fp_error *problem, fp_item *item) {
    *item = fp_problem_item(&list->problem, (fp_text){0}, item->line, problem, item->text);
    return true;
}

static bool next_array_row(fp_list *list, fp_item *item) {
    json_array *array = list->state;
    fp_stream *stream = &list->stream;
    fp_error problem;
    bool was_lost = array->lost;
    if (was_lost)
        skip_broken_row(array, stream);
    array->lost = false;
    bool found = find_row(array, stream);
    *item = (fp_item){.text = fp_stream_unread(stream), .line = stream->line, .kind = FP_ITEM_JSON};
    if (!found) {
        bool cut = array->inside && !was_lost && !stream->failure;
        array->inside = false;
        fp_error_set(&problem, FP_BAD_ROW,
                     "the array has no closing bracket: the file is cut short");
        return cut && give_problem(list, &problem, item);
    }

    fp_json json;
    bool whole = read_value(stream, &json, &item->text);
    fp_text lead = lead_of(fp_stream_unread(stream));
    if (lead.size && (whole || !array->lead.size))
        fp_buffer_set(&array->lead, lead);
    if (whole && item->text.size <= FP_MAX_ROW_BYTES) {
        fp_stream_skip(stream, item->text.size);
        return true;
    }
    if (json.at - json.start >= FP_MAX_ROW_BYTES - NEAR_THE_END)
        fp_error_set(&problem, FP_BAD_ROW, "the row is past the limit of 32 MiB");
    else
        fp_json_finish(&json, &problem);
    item->text = fp_text_between(json.start, json.at);
    array->lost = true;
    return !stream->failure && give_problem(list, &problem, item);
}

static bool has_spread_objects(fp_stream *stream) {
    size_t from;
    fp_text first, value, second;
    if (!starts_with_object(stream, &from, &first))
        return false;
    fp_json json = fp_json_of(first);
    bool goes_on = !fp_json_value(&json, &value) && json.at == json.end;
    return goes_on && fp_look_ahead(stream, &from, &second) && second.size && second.data[0] != '{';
}

static bool detect_array(fp_list *list) {
    char marks[2];
    fp_first_marks(&list->stream, marks);
    bool is_array = marks[0] == '[' && marks[1] && strchr("{\"]", marks[1]);
    return is_array || has_spread_objects(&list->stream);
}

static bool detect_array_line(const fp_list *list, fp_text line) {
    return fp_text_is(line, "[") || fp_text_starts(line, "[{\"");
}

static bool start_array(fp_list *list, fp_error *error) {
    list->state = fp_allocate(1, sizeof(json_array));
    return true;
}

static void close_array(void *state) {
    json_array *array = state;
    fp_buffer_free(&array->lead);
    free(array);
}

const fp_format fp_json_format = {
    .name = "json",
    .detect = detect_array,
    .detect_line = detect_array_line,
    .start = start_array,
    .close = close_array,
    .next = next_array_row,
    .split = split_json,
    .has_columns = true,
    .rows_vary = true,
};

/* JSON Lines: an object on each line. */

static bool detect_jsonl(fp_list *list) {
    size_t from;
    fp_text line;
    return starts_with_object(&list->stream, &from, &line);
}

static bool detect_jsonl_line(const fp_list *list, fp_text line) {
    return fp_text_starts(line, "{\"");
}

static bool next_jsonl_row(fp_list *list, fp_item *item) {
    return fp_next_line(list, FP_ITEM_JSON, item);
}

static void put_record(fp_writer *writer, const fp_record *record, fp_buffer *out) {
    fp_put_json_record(out, writer->columns.count ? fp_writer_select(writer, record) : record);
    fp_put_char(out, '\n');
}

const fp_format fp_jsonl_format = {
    .name = "jsonl",
    .detect = detect_jsonl,
    .detect_line = detect_jsonl_line,
    .next = next_jsonl_row,
    .split = split_json,
    .has_columns = true,
    .rows_vary = true,
    .extension = "jsonl",
    .put_record = put_record,
};
