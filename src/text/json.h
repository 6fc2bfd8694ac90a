/* Writing JSON to a buffer, and decoding its strings. The reader is lib/util/json_scan.h. */
#ifndef FP_TEXT_JSON_H
#define FP_TEXT_JSON_H

#include "lib/util/json_scan.h"
#include "text/buffer.h"

/* Appends the decoded contents of a JSON string, which the reader must have validated. */
static inline void fp_json_decode(fp_buffer *out, fp_text string) {
    char *start = fp_buffer_room(out, fp_json_inside(string).size);
    out->size += (size_t)(fp_json_unescape(start, string) - start);
}

/* Returns the decoded contents of a validated JSON string. Only a string with escapes is copied, to
 * the end of `memory`. */
fp_text fp_json_string_text(fp_text string, fp_buffer *memory);

/* Appends text as a JSON string. Bytes that are not UTF-8 become \udcXX, as with os.fsdecode. */
void fp_put_json_string(fp_buffer *out, fp_text text);

/* Appends a validated JSON value without white space. NaN and Infinity become null. */
void fp_put_json_compact(fp_buffer *out, fp_text value);

/* Like fp_put_json_compact, but validates the text first. Fails unless it is one JSON value. */
bool fp_put_json_text(fp_buffer *out, fp_text text, fp_error *error);

/* Writes `"name":`, for a name that needs no escapes, and returns the end. */
static inline char *fp_write_json_key(char *at, fp_text name) {
    *at = '"';
    at = fp_write_text(at + 1, name);
    at[0] = '"';
    at[1] = ':';
    return at + 2;
}

/* Appends `"name":`, after a comma unless the object has just been opened. */
static inline void fp_put_json_key(fp_buffer *out, const char *name) {
    if (out->data[out->size - 1] != '{')
        fp_put_char(out, ',');
    char *end = fp_write_json_key(fp_buffer_room(out, strlen(name) + 3), fp_text_of(name));
    out->size = (size_t)(end - out->data);
}

/* Each appends a key, as fp_put_json_key does, and its value. */
void fp_put_int_field(fp_buffer *out, const char *name, int64_t value);
void fp_put_list_field(fp_buffer *out, const char *name, const int64_t *values, size_t count);

#endif
