/* A JSON scanner that copies nothing: keys and values come back as pieces of the input text.
 *
 * It checks the whole grammar, because the values that it accepts are copied into manifests byte
 * for byte. It also accepts NaN and Infinity, which Python writes. To read an object, call
 * fp_json_enter, then fp_json_member until it returns false, and then fp_json_finish. */
#ifndef FP_UTIL_JSON_SCAN_H
#define FP_UTIL_JSON_SCAN_H

#include "lib/util/error.h"
#include "lib/util/text.h"

typedef struct {
    const char *start, *at, *end;
    const char *problem; /* the syntax error at `at`, or NULL */
    bool begun;          /* the current object or array has had its first element read */
    bool loose;          /* the last value holds white space, NaN or Infinity */
    bool key_escaped;    /* the last key holds a backslash */
} fp_json;

static inline fp_json fp_json_of(fp_text text) {
    return (fp_json){.start = text.data, .at = text.data, .end = text.data + text.size};
}

/* Skips printable ASCII other than quotes and backslashes, eight bytes at a time. */
static inline const char *fp_json_skip_plain(const char *at, const char *end) {
#if __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
    const uint64_t ones = 0x0101010101010101;
    for (uint64_t word; end - at >= 8; at += 8) {
        memcpy(&word, at, 8);
        uint64_t special = word | (word - ones * 0x20) | ((word ^ ones * '"') - ones) |
                           ((word ^ ones * '\\') - ones);
        if (special &= ones * 0x80)
            return at + __builtin_ctzll(special) / 8;
    }
#endif
    while (at < end && (signed char)*at >= 0x20 && *at != '"' && *at != '\\')
        at++;
    return at;
}

/* Reads one value of any kind. */
bool fp_json_value(fp_json *json, fp_text *value);

/* Steps into an object ('{') or array ('['). */
bool fp_json_enter(fp_json *json, char bracket);

/* The next member or element. False at the closing bracket, or with `problem` set.
 * Keys and values keep their quotes and escapes. */
bool fp_json_member(fp_json *json, fp_text *key, fp_text *value);
bool fp_json_element(fp_json *json, fp_text *value);

/* Fails if there has been a syntax error, or if anything but white space is left. */
bool fp_json_finish(fp_json *json, fp_error *error);

/* Looks up a member of an object. A key that is written with escapes is not found. */
bool fp_json_find(fp_text object, const char *name, fp_text *value);

static inline bool fp_json_is_string(fp_text value) {
    return value.size && value.data[0] == '"';
}

/* A string without its quotes. Escapes stay as they are. */
static inline fp_text fp_json_inside(fp_text string) {
    return (fp_text){string.data + 1, string.size - 2};
}

/* Decodes a string that the scanner has accepted into `out`, and returns the end of the result,
 * which is never longer than the text between the quotes. \udc80 to \udcff give single bytes, as
 * os.fsencode does. */
char *fp_json_unescape(char *out, fp_text string);

#endif
