#include "lib/remote/secrets.h"

#include "lib/util/text.h"

/* A text that is copied onto itself, less what is passed over. */
typedef struct {
    char *to;
    fp_text rest;
    bool is_one_url;
} copying;

static void keep(copying *c, size_t size) {
    memmove(c->to, c->rest.data, size);
    c->to += size;
    c->rest = fp_text_after(c->rest, size);
}

static bool holds_alike(fp_text text, fp_text word) {
    for (size_t at = 0; at + word.size <= text.size; at++)
        if (fp_text_alike((fp_text){text.data + at, word.size}, word))
            return true;
    return false;
}

static fp_text name_of(fp_text parameter) {
    fp_text name = parameter;
    fp_text_split(&parameter, '=', &name);
    return name;
}

/* With what expires together with a signature, so that a video has one path whenever it is signed.
 */
static bool is_secret(fp_text parameter) {
    static const char names[] = "sig key auth authorization jwt hmac policy expires key-pair-id "
                                "googleaccessid sv se sp sr st spr";
    fp_text parts = fp_text_of("signature token secret password credential accesskey access_key "
                               "apikey api_key api-key x-amz- x-goog-");
    fp_text name = name_of(parameter);
    for (fp_text part; fp_text_split(&parts, ' ', &part);)
        if (holds_alike(name, part))
            return true;
    return fp_text_find_word(names, ' ', name) >= 0;
}

/* The other parts of an Azure SAS. Their names are too short to count without its `sig`. */
static bool is_part_of_sas(fp_text parameter) {
    static const char names[] = "ss srt si sip sdd ses skoid sktid skt ske sks skv saoid suoid "
                                "scid sduoid skdutid srh srq";
    return fp_text_find_word(names, ' ', name_of(parameter)) >= 0;
}

bool fp_query_has_secret(fp_text query) {
    for (fp_text parameter; query.size && fp_text_split(&query, '&', &parameter);)
        if (is_secret(parameter))
            return true;
    return false;
}

/* The length of the ampersand that a text starts with, which JSON may have as an escape; or 0. */
static size_t length_of_ampersand(fp_text text) {
    static const char escaped[] = "\\u0026";
    return fp_text_starts(text, "&") ? 1 : fp_text_starts(text, escaped) ? strlen(escaped) : 0;
}

/* Up to the URL's end, or the first of `ends`. An escape of JSON's is never cut in two. */
static size_t length_until(const copying *c, fp_text text, const char *ends) {
    size_t size = 0;
    while (size < text.size) {
        fp_text rest = fp_text_after(text, size);
        char first = rest.data[0];
        bool is_escape = !c->is_one_url && first == '\\' && rest.size > 1;
        char meant = rest.data[is_escape];
        if (length_of_ampersand(rest))
            meant = '&';
        bool ends_url = !c->is_one_url &&
                        (meant == '"' || fp_is_space(first) || (is_escape && strchr("nrt", meant)));
        if (ends_url || (meant && strchr(ends, meant)))
            break;
        size += is_escape ? 2 : 1;
    }
    return size;
}

static bool has_sas_signature(const copying *c) {
    fp_text rest = c->rest;
    for (size_t separator = 1; separator; separator = length_of_ampersand(rest)) {
        rest = fp_text_after(rest, separator);
        if (fp_text_starts(rest, "sig="))
            return true;
        rest = fp_text_after(rest, length_until(c, rest, "&"));
    }
    return false;
}

static void copy_query(copying *c) {
    char *start = c->to;
    bool is_sas = has_sas_signature(c);
    for (size_t separator = 1; separator; separator = length_of_ampersand(c->rest)) {
        fp_text parameter = fp_text_after(c->rest, separator);
        parameter.size = length_until(c, parameter, "&");
        bool is_kept = !is_secret(parameter) && !(is_sas && is_part_of_sas(parameter));
        if (is_kept && c->to == start)
            *c->to++ = '?';
        else if (is_kept)
            c->to = (char *)memmove(c->to, c->rest.data, separator) + separator;
        c->rest = fp_text_after(c->rest, separator);
        if (is_kept)
            keep(c, parameter.size);
        else
            c->rest = fp_text_after(c->rest, parameter.size);
    }
}

/* From behind the scheme's slashes. An S3 key has no query. */
static void copy_url(copying *c, bool has_query) {
    const char *at_sign = memrchr(c->rest.data, '@', length_until(c, c->rest, "/?"));
    if (at_sign)
        c->rest = fp_text_after(c->rest, (size_t)(at_sign + 1 - c->rest.data));
    if (!has_query)
        return;
    keep(c, length_until(c, c->rest, "?"));
    if (fp_text_starts(c->rest, "?"))
        copy_query(c);
}

static size_t remove_secrets(char *text, size_t size, bool is_one_url) {
    copying c = {.to = text, .rest = {text, size}, .is_one_url = is_one_url};
    for (const char *colon; (colon = memchr(c.rest.data, ':', c.rest.size));) {
        keep(&c, (size_t)(colon + 1 - c.rest.data));
        bool is_s3 = c.to - text > 2 && fp_text_alike((fp_text){c.to - 3, 2}, fp_text_of("s3"));
        size_t slashes = fp_text_starts(c.rest, "//")       ? 2
                         : fp_text_starts(c.rest, "\\/\\/") ? 4
                                                            : 0;
        keep(&c, slashes);
        if (slashes)
            copy_url(&c, !is_s3);
    }
    keep(&c, c.rest.size);
    return (size_t)(c.to - text);
}

size_t fp_remove_secrets(char *text, size_t size) {
    return remove_secrets(text, size, false);
}

size_t fp_remove_secrets_of_url(char *url, size_t size) {
    return remove_secrets(url, size, true);
}
