/* One big JSON array, or objects written one after another over several lines. */
#include <stdlib.h>

#include "lib/util/limits.h"
#include "table/json_row.h"
#include "table/lines.h"
#include "text/json.h"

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

static bool next(fp_list *list, fp_item *item) {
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
    if (!fp_starts_with_object(stream, &from, &first))
        return false;
    fp_json json = fp_json_of(first);
    bool goes_on = !fp_json_value(&json, &value) && json.at == json.end;
    return goes_on && fp_look_ahead(stream, &from, &second) && second.size && second.data[0] != '{';
}

static bool detect(fp_list *list) {
    char marks[2];
    fp_first_marks(&list->stream, marks);
    bool is_array = marks[0] == '[' && marks[1] && strchr("{\"]", marks[1]);
    return is_array || has_spread_objects(&list->stream);
}

static bool detect_line(const fp_list *list, fp_text line) {
    return fp_text_is(line, "[") || fp_text_starts(line, "[{\"");
}

static bool start(fp_list *list, fp_error *error) {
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
    .detect = detect,
    .detect_line = detect_line,
    .start = start,
    .close = close_array,
    .next = next,
    .split = fp_split_json,
    .has_columns = true,
    .rows_vary = true,
};
