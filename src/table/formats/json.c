#include "table/formats/json.h"

#include "lib/util/json.h"
#include "lib/util/limits.h"

/* A word or a character that is cut off fails a few bytes before the end of the text. */
enum { NEAR_THE_END = 16, LONGEST_LEAD = 256 };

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
static void skip_broken_row(const fp_json_array *array, fp_stream *stream) {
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
static bool find_row(fp_json_array *array, fp_stream *stream) {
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

fp_array_status fp_json_array_next(fp_json_array *array, fp_stream *stream, fp_text *row,
                                   int64_t *line, fp_error *problem) {
    bool was_lost = array->lost;
    if (was_lost)
        skip_broken_row(array, stream);
    array->lost = false;
    bool found = find_row(array, stream);
    *line = stream->line;
    *row = fp_stream_unread(stream);
    if (!found) {
        bool cut = array->inside && !was_lost && !stream->failure;
        array->inside = false;
        fp_error_set(problem, FP_BAD_ROW,
                     "the array has no closing bracket: the file is cut short");
        return cut ? FP_ARRAY_BAD_ROW : FP_ARRAY_END;
    }
    fp_json json;
    bool whole = read_value(stream, &json, row);
    fp_text lead = lead_of(fp_stream_unread(stream));
    if (lead.size && (whole || !array->lead.size))
        fp_buffer_set(&array->lead, lead);
    if (whole && row->size <= FP_MAX_ROW_BYTES) {
        fp_stream_skip(stream, row->size);
        return FP_ARRAY_ROW;
    }
    if (json.at - json.start >= FP_MAX_ROW_BYTES - NEAR_THE_END)
        fp_error_set(problem, FP_BAD_ROW, "the row is past the limit of 32 MiB");
    else
        fp_json_finish(&json, problem);
    *row = fp_text_between(json.start, json.at);
    array->lost = true;
    return stream->failure ? FP_ARRAY_END : FP_ARRAY_BAD_ROW;
}
