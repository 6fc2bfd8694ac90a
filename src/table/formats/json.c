/* The formats json and jsonl. They differ in how rows are separated, and share the splitting of a
 * row. A row is an object, a path in quotes, or a line of a rejects file. */
#include <stdlib.h>

#include "lib/util/limits.h"
#include "table/columns.h"
#include "table/format.h"
#include "table/list.h"
#include "table/parser.h"
#include "text/json.h"

/* Whether the text starts with an object. If so, *line is its first line, and *from the offset
 * after that line. */
static bool starts_with_object(fp_stream *stream, size_t *from, fp_text *line) {
    char first[2];
    fp_stream_peek_start(stream, first);
    if (first[0] != '{' || (first[1] != '"' && first[1] != '}'))
        return false;
    *from = 0;
    return fp_stream_peek_nonblank(stream, from, line) && !memchr(line->data, '\0', line->size);
}

static bool is_cause(fp_text name) {
    for (int cause = FP_FIRST_REJECT; cause < FP_CAUSE_COUNT; cause++)
        if (fp_text_is(name, fp_cause_name((fp_cause)cause)))
            return true;
    return false;
}

/* Whether the cells are those of a line of a rejects file. */
static bool is_reject(const fp_cells *cells) {
    if (cells->count < 3 || cells->count > 5)
        return false;
    for (size_t i = 0; i < cells->count; i++)
        if (fp_text_find_word("cause|message|path|line|row", '|', cells->at[i].name) < 0)
            return false;
    const fp_cell *cause = fp_columns_find(cells, fp_text_of("cause"));
    if (!cause || !fp_json_is_string(cause->value) || !is_cause(fp_json_inside(cause->value)))
        return false;
    return fp_columns_find(cells, fp_text_of("message")) &&
           fp_columns_find(cells, fp_text_of("path"));
}

/* Replaces a reject's cells with those of the original row that it holds, or else with its path. */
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

/* json: one array of rows, or a series of objects that each take several lines. */

/* JSON that is cut off inside a word or a character fails up to NEAR_THE_END bytes before the
 * end. */
enum { NEAR_THE_END = 16, LONGEST_KEY = 256 };

typedef struct {
    bool inside;           /* the array's bracket is open */
    bool is_in_broken_row; /* the end of a broken row has not been found yet */
    fp_buffer first_key;   /* of the last valid row, to recognise the start of the next */
} json_array;

/* Reads on until the unread text is twice as long, so that rescanning a row stays linear. */
static void read_as_much_again(fp_stream *stream) {
    size_t size = fp_stream_unread(stream).size;
    size_t wanted = size < 1 << 16 ? 0 : FP_MIN(2 * size, FP_MAX_ROW_BYTES + 1U);
    while (fp_stream_more(stream) && fp_stream_unread(stream).size < wanted)
        continue;
}

/* The first key, with its quotes, of the object that starts the text. Empty if there is none. */
static fp_text first_key_of(fp_text text) {
    const char *end = text.data + FP_MIN(text.size, LONGEST_KEY),
               *key = fp_skip_space(text.data + 1, end);
    const char *close = text.data[0] == '{' && key < end && *key == '"'
                            ? memchr(key + 1, '"', (size_t)(end - key - 1))
                            : NULL;
    return close ? fp_text_between(key, close + 1) : (fp_text){"", 0};
}

/* Skips a broken row. Its brackets and quotes may not balance, so the row also ends at a comma that
 * is followed by an object with the usual first key. */
static void skip_broken_row(const json_array *array, fp_stream *stream) {
    int64_t depth = 0;
    bool in_string = false, escaped = false;
    for (char previous = 0;;) {
        while (fp_stream_unread(stream).size < LONGEST_KEY && fp_stream_more(stream))
            continue;
        fp_text rest = fp_stream_unread(stream);
        if (!rest.size)
            return;
        char c = rest.data[0];
        bool next_row = c == '{' && previous == ',' && array->first_key.size &&
                        fp_text_equal(first_key_of(rest), fp_buffer_text(&array->first_key));
        bool is_boundary = array->inside ? c == ',' || c == ']' || c == '{' : c == '[' || c == '{';
        bool is_balanced = previous && !in_string && depth <= 0;
        if (next_row || (is_balanced && is_boundary))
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

/* Skips the brackets, commas and white space between rows. Returns false at the end of the text. */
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
    bool was_in_broken_row = array->is_in_broken_row;
    if (was_in_broken_row)
        skip_broken_row(array, stream);
    array->is_in_broken_row = false;
    bool found = find_row(array, stream);
    *item = (fp_item){.text = fp_stream_unread(stream), .line = stream->line, .kind = FP_ITEM_JSON};
    if (!found) {
        bool cut = array->inside && !was_in_broken_row && !stream->failure;
        array->inside = false;
        fp_error_set(&problem, FP_BAD_ROW,
                     "the array has no closing bracket: the file is cut short");
        return cut && give_problem(list, &problem, item);
    }

    fp_json json;
    bool whole = read_value(stream, &json, &item->text);
    fp_text first_key = first_key_of(fp_stream_unread(stream));
    if (first_key.size && (whole || !array->first_key.size))
        fp_buffer_set(&array->first_key, first_key);
    if (whole && item->text.size <= FP_MAX_ROW_BYTES) {
        fp_stream_skip(stream, item->text.size);
        return true;
    }
    if (json.at - json.start >= FP_MAX_ROW_BYTES - NEAR_THE_END)
        fp_error_set(&problem, FP_BAD_ROW, "the row is past the limit of 32 MiB");
    else
        fp_json_finish(&json, &problem);
    item->text = fp_text_between(json.start, json.at);
    array->is_in_broken_row = true;
    return !stream->failure && give_problem(list, &problem, item);
}

static bool has_multiline_objects(fp_stream *stream) {
    size_t from;
    fp_text first, value, second;
    if (!starts_with_object(stream, &from, &first))
        return false;
    fp_json json = fp_json_of(first);
    bool goes_on = !fp_json_value(&json, &value) && json.at == json.end;
    return goes_on && fp_stream_peek_nonblank(stream, &from, &second) && second.size &&
           second.data[0] != '{';
}

static bool detect_array(fp_list *list) {
    char first[2];
    fp_stream_peek_start(&list->stream, first);
    bool is_array = first[0] == '[' && first[1] && strchr("{\"]", first[1]);
    return is_array || has_multiline_objects(&list->stream);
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
    fp_buffer_free(&array->first_key);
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

/* jsonl: JSON Lines, with one row on each line. */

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
