#include "lib/util/json_scan.h"

#include "lib/util/bytes.h"
#include "lib/util/limits.h"

/* The scanners return the end of what they read, or NULL after refuse(). */
static const char *refuse(fp_json *json, const char *at, const char *problem) {
    json->at = at;
    json->problem = at == json->end ? "it ends too early" : problem;
    return NULL;
}

static const char *scan_escape(fp_json *json, const char *at) {
    if (++at == json->end || !*at || !strchr("\"\\/bfnrtu", *at))
        return refuse(json, at, "a backslash starts no escape");
    for (int digits = *at++ == 'u' ? 4 : 0; digits; digits--, at++)
        if (at == json->end || fp_hex_value(*at) < 0)
            return refuse(json, at, "\\u needs four hex digits");
    return at;
}

static const char *scan_string_rest(fp_json *json, const char *at, bool *escaped) {
    while (at && (at = fp_json_skip_plain(at, json->end)) < json->end) {
        if (*at == '"')
            return at + 1;
        size_t length = fp_utf8_length(at, json->end);
        if (*at == '\\') {
            *escaped = true;
            at = scan_escape(json, at);
        } else if (length > 1) {
            at += length;
        } else {
            return refuse(json, at,
                          length ? "a string is not closed, or holds a control character"
                                 : "the text is not UTF-8");
        }
    }
    return at ? refuse(json, at, NULL) : NULL;
}

static inline const char *scan_string(fp_json *json, const char *at, bool *escaped) {
    at = fp_json_skip_plain(at + 1, json->end);
    return at < json->end && *at == '"' ? at + 1 : scan_string_rest(json, at, escaped);
}

static inline const char *scan_digits(fp_json *json, const char *at) {
    const char *start = at;
    while (at < json->end && fp_is_digit(*at))
        at++;
    return at > start ? at : refuse(json, at, "a digit is missing");
}

static inline const char *scan_number(fp_json *json, const char *at) {
    const char *end = json->end;
    at += *at == '-';
    at = at < end && *at == '0' ? at + 1 : scan_digits(json, at);
    if (at && at < end && *at == '.')
        at = scan_digits(json, at + 1);
    if (at && at < end && fp_lower_case(*at) == 'e')
        at = scan_digits(json, at + 1 + (at + 1 < end && (at[1] == '+' || at[1] == '-')));
    return at;
}

static const char *scan_word(fp_json *json, const char *at) {
    static const char *const words[] = {"true", "false", "null", "NaN", "Infinity", "-Infinity"};
    for (size_t i = 0; i < FP_COUNT(words); i++)
        if (fp_text_starts(fp_text_between(at, json->end), words[i])) {
            json->loose |= i >= 3;
            return at + strlen(words[i]);
        }
    return refuse(json, at, "a value is missing");
}

static inline const char *skip_inner_space(fp_json *json, const char *at) {
    const char *after = fp_skip_space(at, json->end);
    json->loose |= after != at;
    return after;
}

/* Reads a key and its colon, and returns the start of the value. */
static inline const char *scan_key(fp_json *json, const char *at, fp_text *key, bool *escaped) {
    if (at == json->end || *at != '"')
        return refuse(json, at, "a key in double quotes is missing");
    const char *after = scan_string(json, at, escaped);
    if (!after)
        return NULL;
    *key = fp_text_between(at, after);
    at = skip_inner_space(json, after);
    if (at == json->end || *at != ':')
        return refuse(json, at, "a colon is missing");
    return skip_inner_space(json, at + 1);
}

static const char *scan_container(fp_json *json, const char *at, int depth);

static inline const char *scan_value(fp_json *json, const char *at, int depth) {
    bool escaped;
    if (at == json->end)
        return refuse(json, at, NULL);
    if (*at == '"')
        return scan_string(json, at, &escaped);
    if (fp_is_digit(*at) || (*at == '-' && (at + 1 == json->end || at[1] != 'I')))
        return scan_number(json, at);
    return *at == '{' || *at == '[' ? scan_container(json, at, depth + 1) : scan_word(json, at);
}

static const char *scan_container(fp_json *json, const char *at, int depth) {
    if (depth > FP_MAX_NESTING)
        return refuse(json, at, "it is nested past the limit of 256 levels");
    char closing = *at == '{' ? '}' : ']';
    at = skip_inner_space(json, at + 1);
    if (at < json->end && *at == closing)
        return at + 1;
    for (;;) {
        fp_text key;
        bool escaped;
        if (closing == '}' && !(at = scan_key(json, at, &key, &escaped)))
            return NULL;
        if (!(at = scan_value(json, at, depth)))
            return NULL;
        at = skip_inner_space(json, at);
        if (at < json->end && *at == closing)
            return at + 1;
        if (at == json->end || *at != ',')
            return refuse(json, at, "a comma or closing bracket is missing");
        at = skip_inner_space(json, at + 1);
    }
}

static inline bool read_value(fp_json *json, const char *at, fp_text *value) {
    json->loose = false;
    const char *after = at ? scan_value(json, at, 0) : NULL;
    if (!after)
        return false;
    *value = fp_text_between(at, after);
    json->at = after;
    return true;
}

bool fp_json_value(fp_json *json, fp_text *value) {
    return read_value(json, fp_skip_space(json->at, json->end), value);
}

bool fp_json_enter(fp_json *json, char bracket) {
    const char *at = fp_skip_space(json->at, json->end);
    if (at == json->end || *at != bracket)
        return refuse(json, at, bracket == '{' ? "it is not an object" : "it is not a list");
    json->at = at + 1;
    json->begun = false;
    return true;
}

/* The start of the next element, or NULL at the closing bracket or a problem. */
static inline const char *next_element(fp_json *json, char closing) {
    if (json->problem)
        return NULL;
    const char *at = fp_skip_space(json->at, json->end);
    if (at < json->end && *at == closing) {
        json->at = at + 1;
        return NULL;
    }
    if (json->begun) {
        if (at == json->end || *at != ',')
            return refuse(json, at, "a comma or closing bracket is missing");
        at = fp_skip_space(at + 1, json->end);
    }
    json->begun = true;
    return at;
}

bool fp_json_member(fp_json *json, fp_text *key, fp_text *value) {
    const char *at = next_element(json, '}');
    json->key_escaped = false;
    return at && read_value(json, scan_key(json, at, key, &json->key_escaped), value);
}

bool fp_json_element(fp_json *json, fp_text *value) {
    return read_value(json, next_element(json, ']'), value);
}

bool fp_json_finish(fp_json *json, fp_error *error) {
    if (!json->problem && fp_skip_space(json->at, json->end) != json->end)
        refuse(json, json->at, "text follows its end");
    return !json->problem || fp_fail(error, FP_BAD_ROW, "not valid JSON at byte %td: %s",
                                     json->at - json->start + 1, json->problem);
}

bool fp_json_find(fp_text object, const char *name, fp_text *value) {
    fp_json json = fp_json_of(object);
    fp_json_enter(&json, '{');
    for (fp_text key; fp_json_member(&json, &key, value);)
        if (fp_text_is(fp_json_inside(key), name))
            return true;
    return false;
}

static uint32_t read_hex4(const char *at) {
    uint32_t code = 0;
    for (int i = 0; i < 4; i++)
        code = code << 4 | (uint32_t)fp_hex_value(at[i]);
    return code;
}

enum { HIGH_SURROGATES = 0xd800, LOW_SURROGATES = 0xdc00, SURROGATE_RANGE = 0x400 };

static bool is_among(uint32_t code, uint32_t surrogates) {
    return code >= surrogates && code < surrogates + SURROGATE_RANGE;
}

static char *write_code_point(char *out, uint32_t code) {
    enum { CONTINUES = 0x80, FIRST_RAW_BYTE = 0xdc80, LAST_RAW_BYTE = 0xdcff };
    static const uint8_t leads[] = {[1] = 0xc0, [2] = 0xe0, [3] = 0xf0};
    if (code < 0x80 || (code >= FIRST_RAW_BYTE && code <= LAST_RAW_BYTE)) {
        *out++ = (char)code;
        return out;
    }
    unsigned trailing = 1U + (code >= 0x800) + (code >= 0x10000);
    *out++ = (char)(leads[trailing] | code >> 6 * trailing);
    while (trailing--)
        *out++ = (char)(CONTINUES | fp_bit_field(code, 6 * trailing, 6));
    return out;
}

char *fp_json_unescape(char *out, fp_text string) {
    static const char letters[] = "\"\\/bfnrt", meanings[] = "\"\\/\b\f\n\r\t";
    const char *at = string.data + 1, *end = string.data + string.size - 1;
    for (const char *slash; (slash = memchr(at, '\\', (size_t)(end - at)));) {
        /* Non-Latin text is often one escape after another, with nothing to copy between. */
        if (slash > at)
            out = mempcpy(out, at, (size_t)(slash - at));
        at = slash + 2;
        if (slash[1] != 'u') {
            *out++ = meanings[strchr(letters, slash[1]) - letters];
            continue;
        }
        uint32_t code = read_hex4(at);
        at += 4;
        if (is_among(code, HIGH_SURROGATES) && end - at >= 6 && at[0] == '\\' && at[1] == 'u' &&
            is_among(read_hex4(at + 2), LOW_SURROGATES)) {
            code = 0x10000 + (code - HIGH_SURROGATES) * SURROGATE_RANGE +
                   (read_hex4(at + 2) - LOW_SURROGATES);
            at += 6;
        }
        out = write_code_point(out, code);
    }
    return mempcpy(out, at, (size_t)(end - at));
}
