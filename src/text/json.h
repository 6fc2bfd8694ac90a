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

/* Appends a string in quotes. Bytes that are not UTF-8 become \udcXX, as os.fsdecode has it. */
void fp_put_json_string(fp_buffer *out, fp_text text);

/* Appends a checked value without white space, and with null for NaN and Infinity. */
void fp_put_json_compact(fp_buffer *out, fp_text value);

/* The same for a text that is not checked yet. It fails unless that is one JSON value. */
bool fp_put_json_text(fp_buffer *out, fp_text text, fp_error *error);

/* Appends `"name":`, for a name that needs no escapes. */
static inline void fp_put_json_name(fp_buffer *out, fp_text name) {
    size_t size = name.size;
    char *at = fp_buffer_room(out, size + 3);
    at[0] = '"';
    memcpy(at + 1, name.data, size);
    at[size + 1] = '"';
    at[size + 2] = ':';
    out->size += size + 3;
}

/* The same, after a comma unless the object has just been opened. */
static inline void fp_put_json_key(fp_buffer *out, const char *name) {
    if (out->data[out->size - 1] != '{')
        fp_put_char(out, ',');
    fp_put_json_name(out, fp_text_of(name));
}

/* Each appends a member in the same way. */
void fp_put_int_field(fp_buffer *out, const char *name, int64_t value);
void fp_put_list_field(fp_buffer *out, const char *name, const int64_t *values, size_t count);

#endif
