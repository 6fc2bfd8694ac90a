/* Comparing and splitting text, UTF-8, and the parts of paths. Nothing here depends on the locale,
 * allocates memory or touches the file system. */
#ifndef FP_UTIL_TEXT_H
#define FP_UTIL_TEXT_H

#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "lib/util/array.h"

/* A view of characters, which does not own them. They need not end in a NUL. */
typedef struct {
    const char *data;
    size_t size;
} fp_text;

/* The arguments for "%.*s", cut to a length that suits a message. */
#define FP_SHOW(text) (int)FP_MIN((text).size, 120), (text).data
#define FP_LITERAL(string) \
    { string, sizeof(string) - 1 }

static inline fp_text fp_text_of(const char *string) {
    return (fp_text){string, strlen(string)};
}

static inline fp_text fp_text_between(const char *start, const char *end) {
    return (fp_text){start, (size_t)(end - start)};
}

static inline fp_text fp_text_after(fp_text text, size_t skipped) {
    return (fp_text){text.data + skipped, text.size - skipped};
}

static inline bool fp_text_equal(fp_text a, fp_text b) {
    return a.size == b.size && (!a.size || !memcmp(a.data, b.data, a.size));
}

static inline bool fp_text_is(fp_text text, const char *string) {
    return fp_text_equal(text, fp_text_of(string));
}

static inline bool fp_text_starts(fp_text text, const char *prefix) {
    return text.size >= strlen(prefix) && !memcmp(text.data, prefix, strlen(prefix));
}

static inline bool fp_is_digit(char c) {
    return c >= '0' && c <= '9';
}

/* True for an empty text too. */
static inline bool fp_has_only_digits(fp_text text) {
    for (size_t i = 0; i < text.size; i++)
        if (!fp_is_digit(text.data[i]))
            return false;
    return true;
}

static inline char fp_lower_case(char c) {
    return (char)(c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c);
}

static inline char fp_upper_case(char c) {
    return (char)(c >= 'a' && c <= 'z' ? c - 'a' + 'A' : c);
}

static inline bool fp_is_letter(char c) {
    return fp_lower_case(c) >= 'a' && fp_lower_case(c) <= 'z';
}

/* -1 for anything but a hexadecimal digit. */
static inline int fp_hex_value(char c) {
    if (fp_is_digit(c))
        return c - '0';
    c = fp_lower_case(c);
    return c >= 'a' && c <= 'f' ? c - 'a' + 10 : -1;
}

/* True for a UTF-8 continuation byte: any byte of a character but its first. */
static inline bool fp_continues_character(char c) {
    return (uint8_t)c >= 0x80 && (uint8_t)c < 0xc0;
}

static inline bool fp_is_space(char c) {
    return c == ' ' || c == '\t' || c == '\n' || c == '\r';
}

static inline const char *fp_skip_space(const char *at, const char *end) {
    while (at < end && fp_is_space(*at))
        at++;
    return at;
}

/* True if the texts are equal, ignoring the case of ASCII letters. */
bool fp_text_alike(fp_text a, fp_text b);

/* Removes white space from both ends, including no-break spaces. */
fp_text fp_text_trim(fp_text text);

/* Moves the text before the next separator from *rest to *piece. After the last piece, rest->data
 * is NULL and the next call returns false. */
bool fp_text_split(fp_text *rest, char separator, fp_text *piece);

/* The index of `word` in a list such as "yes|no", ignoring case, or -1. */
int fp_text_find_word(const char *list, char separator, fp_text word);

size_t fp_text_count(fp_text text, char c);

/* The length of the valid UTF-8 character at `at`, or 0. */
size_t fp_utf8_length(const char *at, const char *end);
bool fp_is_utf8(fp_text text);

/* The length of the control character at `at`, C1 and DEL included, or 0. */
size_t fp_control_length(const char *at, const char *end);

/* Like getenv, but an empty variable also gives NULL. */
static inline const char *fp_getenv(const char *name) {
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

/* The part of a path after its last slash. */
fp_text fp_path_name(fp_text path);

/* The part of the file name after its last dot. Empty if the name has no dot. */
fp_text fp_path_extension(fp_text path);

/* The path without a leading "./". This text seeds a video's random draws and picks its shard. */
static inline fp_text fp_path_key(fp_text path) {
    return fp_text_starts(path, "./") ? fp_text_after(path, 2) : path;
}

bool fp_path_is_url(fp_text path);

/* Removes "?download=true" from the end of an HTTP or HTTPS URL. Hugging Face's links end with it,
 * and the file is the same without it. Any other path is returned unchanged. */
fp_text fp_without_download_query(fp_text path);

#define FP_URL_ADVICE \
    "a URL is not opened unless it lies under a PREFIX that is given with --remote"

#endif
