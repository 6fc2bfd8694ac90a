/* JSON into growing buffers. */
#ifndef FP_TEXT_JSON_H
#define FP_TEXT_JSON_H

#include "lib/util/json_scan.h"
#include "text/buffer.h"

/* Appends the bytes of a checked string, as fp_json_unescape gives them. */
static inline void fp_json_decode(fp_buffer *out, fp_text string) {
    char *start = fp_buffer_room(out, fp_json_inside(string).size);
    out->size += (size_t)(fp_json_unescape(start, string) - start);
}

/* The contents of a valid JSON string. Only one with escapes is copied, to the end of `memory`. */
fp_text fp_json_string_text(fp_text string, fp_buffer *memory);

/* Appends a string in quotes. Bytes that are not UTF-8 become \udcXX, as os.fsdecode has it. */
void fp_put_json_string(fp_buffer *out, fp_text text);

/* Appends a checked value without white space, and with null for NaN and Infinity. */
void fp_put_json_compact(fp_buffer *out, fp_text value);

/* The same for a text that is not checked yet. It fails unless that is one JSON value. */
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

/* Each appends a member in the same way. */
void fp_put_int_field(fp_buffer *out, const char *name, int64_t value);
void fp_put_list_field(fp_buffer *out, const char *name, const int64_t *values, size_t count);

#endif
