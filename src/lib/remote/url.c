#include "lib/remote/url.h"

#include <stdio.h>

#include "lib/util/hash.h"
#include "lib/util/number.h"
#include "lib/util/text.h"

enum { LAST_PORT = 65535 };

static const int default_ports[] = {[FP_S3] = 0, [FP_HTTP] = 80, [FP_HTTPS] = 443};

static bool is_one_of(char c, const char *set) {
    return c && strchr(set, c);
}

static bool is_plain(char c, const char *others) {
    return fp_is_letter(c) || fp_is_digit(c) || is_one_of(c, others);
}

/* Returns the text before the first of the characters `ends`, and moves *rest past that text. */
static fp_text take_until(fp_text *rest, const char *ends) {
    size_t size = 0;
    while (size < rest->size && !is_one_of(rest->data[size], ends))
        size++;
    fp_text taken = {rest->data, size};
    *rest = fp_text_after(*rest, size);
    return taken;
}

static bool starts_with_escape(fp_text text) {
    return text.size >= 3 && text.data[0] == '%' && fp_hex_value(text.data[1]) >= 0 &&
           fp_hex_value(text.data[2]) >= 0;
}

char fp_url_take_decoded(fp_text *text) {
    const char *at = text->data;
    bool is_escape = starts_with_escape(*text);
    *text = fp_text_after(*text, is_escape ? 3 : 1);
    return (char)(is_escape ? fp_hex_value(at[1]) * 16 + fp_hex_value(at[2]) : at[0]);
}

/* Encodes as a browser does: existing escapes stay, and only what cannot be sent is encoded. */
static char *put_as_typed(char *out, fp_text text) {
    for (; text.size; text = fp_text_after(text, 1)) {
        const char *kept = starts_with_escape(text) ? "%" : "!$&'()*+,;=:@/?";
        out = fp_url_encode(out, (fp_text){text.data, 1}, kept);
    }
    return out;
}

/* Whether a server might read the segment as "..". Some decode a segment, or cut it at a semicolon,
 * before they resolve dots. */
static bool may_pass_for_dots(fp_text segment) {
    int dots = 0;
    bool is_name = false;
    for (;;) {
        char c = (char)(segment.size ? fp_url_take_decoded(&segment) : '/');
        if (c && !is_one_of(c, "/\\;")) {
            dots += c == '.';
            is_name |= c != '.';
            continue;
        }
        if (dots == 2 && !is_name)
            return true;
        if (!segment.size)
            return false;
        dots = 0;
        is_name = false;
    }
}

/* `path` is empty, or starts with a slash. */
static bool put_path(fp_url *url, fp_text path, fp_error *error) {
    char *end = url->path;
    fp_text rest = fp_text_after(path, path.size > 0);
    for (fp_text segment; fp_text_split(&rest, '/', &segment);) {
        bool goes_up = fp_text_is(segment, ".."), is_dots = goes_up || fp_text_is(segment, ".");
        if (goes_up && end == url->path)
            return fp_fail(error, FP_UNSUPPORTED, "its .. leads out of the server's root");
        if (goes_up)
            end = memrchr(url->path, '/', (size_t)(end - url->path));
        if (!is_dots && url->scheme != FP_S3 && may_pass_for_dots(segment))
            return fp_fail(error, FP_UNSUPPORTED, "a part of its path may pass for ..");
        if (!is_dots || !rest.data)
            *end++ = '/';
        if (!is_dots)
            end = url->scheme == FP_S3 ? mempcpy(end, segment.data, segment.size)
                                       : put_as_typed(end, segment);
    }
    *end = '\0';
    return true;
}

static bool put_host(fp_url *url, fp_text host) {
    bool is_bracketed =
        url->scheme != FP_S3 && fp_text_starts(host, "[") && host.data[host.size - 1] == ']';
    if (!host.size || host.size >= sizeof url->host || host.data[0] == '.')
        return false;
    for (size_t i = 0; i < host.size; i++) {
        bool is_bracket = is_bracketed && (!i || i == host.size - 1);
        if (!is_bracket && !is_plain(host.data[i], is_bracketed ? ":." : "-._"))
            return false;
        url->host[i] = (char)(url->scheme == FP_S3 ? host.data[i] : fp_lower_case(host.data[i]));
    }
    url->host[host.size] = '\0';
    return true;
}

static bool put_authority(fp_url *url, fp_text authority) {
    url->port = default_ports[url->scheme];
    size_t colon = authority.size;
    while (colon && fp_is_digit(authority.data[colon - 1]))
        colon--;
    if (url->scheme == FP_S3 || !colon || authority.data[colon - 1] != ':')
        return put_host(url, authority);
    int64_t port;
    if (!fp_parse_int(fp_text_after(authority, colon), &port) || port < 1 || port > LAST_PORT)
        return false;
    url->port = (int)port;
    return put_host(url, (fp_text){authority.data, colon - 1});
}

/* Moves *rest past the scheme and the authority (USER@HOST:PORT), and returns the authority. */
static fp_text take_authority(fp_url *url, fp_text *rest) {
    take_until(rest, ":");
    *rest = fp_text_after(*rest, strlen("://"));
    return take_until(rest, url->scheme == FP_S3 ? "/" : "/?#");
}

bool fp_url_parse_origin(fp_url *url, fp_text text) {
    url->scheme = fp_scheme_of(text);
    if (url->scheme == FP_OTHER_SCHEME)
        return false;
    fp_text authority = take_authority(url, &text);
    const char *at_sign = memrchr(authority.data, '@', authority.size);
    return put_authority(
        url, fp_text_after(authority, at_sign ? (size_t)(at_sign + 1 - authority.data) : 0));
}

bool fp_url_parse(fp_url *url, fp_text text, fp_error *error) {
    url->scheme = fp_scheme_of(text);
    if (url->scheme == FP_OTHER_SCHEME)
        return fp_fail(error, FP_UNSUPPORTED, "only s3://, https:// and http:// are read");
    fp_text authority = take_authority(url, &text);
    if (fp_text_count(authority, '@'))
        return fp_fail(error, FP_UNSUPPORTED, "a URL with a user or password is not opened");
    if (!put_authority(url, authority))
        return fp_fail(error, FP_UNSUPPORTED, "it has no valid %s",
                       url->scheme == FP_S3 ? "bucket" : "host and port");
    fp_text path = take_until(&text, url->scheme == FP_S3 ? "" : "?#");
    fp_text query = take_until(&text, "#");
    if (3 * FP_MAX(path.size, query.size) + 2 > FP_LONGEST_URL_PART)
        return fp_fail(error, FP_UNSUPPORTED, "its path or query is past the limit of %d bytes",
                       FP_LONGEST_URL_PART / 3 - 1);
    *put_as_typed(url->query, fp_text_after(query, query.size > 0)) = '\0';
    return put_path(url, path, error);
}

void fp_url_write_authority(char out[FP_LONGEST_AUTHORITY], const fp_url *url) {
    bool is_default = url->port == default_ports[url->scheme];
    snprintf(out, FP_LONGEST_AUTHORITY, is_default ? "%s" : "%s:%d", url->host, url->port);
}

bool fp_same_origin(const fp_url *a, const fp_url *b) {
    return a->scheme == b->scheme && a->port == b->port && !strcmp(a->host, b->host);
}

uint64_t fp_url_hash(const fp_url *url) {
    uint64_t hash = (uint64_t)url->port * FP_OTHER_SCHEME + url->scheme;
    const char *const parts[] = {url->host, url->path, url->query};
    for (size_t i = 0; i < FP_COUNT(parts); i++)
        hash = XXH3_64bits_withSeed(parts[i], strlen(parts[i]), hash);
    return hash | 1;
}

static bool are_same_segment(fp_scheme scheme, fp_text a, fp_text b) {
    if (scheme == FP_S3)
        return fp_text_equal(a, b);
    while (a.size && b.size)
        if (fp_url_take_decoded(&a) != fp_url_take_decoded(&b))
            return false;
    return !a.size && !b.size;
}

bool fp_url_is_under(const fp_url *url, const fp_url *prefix) {
    if (!fp_same_origin(url, prefix))
        return false;
    fp_text rest = fp_text_of(url->path), required = fp_text_of(prefix->path);
    required.size -= required.data[required.size - 1] == '/';
    for (fp_text wanted, found; fp_text_split(&required, '/', &wanted);)
        if (!fp_text_split(&rest, '/', &found) || !are_same_segment(url->scheme, wanted, found))
            return false;
    return true;
}

/* Removing secrets. The text is copied onto itself, and the secrets are left out of the copy. */
typedef struct {
    char *to;
    fp_text rest;
    bool is_one_url;
} scrubber;

static void keep(scrubber *c, size_t size) {
    memmove(c->to, c->rest.data, size);
    c->to += size;
    c->rest = fp_text_after(c->rest, size);
}

static bool contains_in_any_case(fp_text text, fp_text word) {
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

/* Parameters that change with each signing, such as `expires`, count too, so that a video has the
 * same path whenever it is signed. */
static bool is_secret(fp_text parameter) {
    static const char names[] = "sig key auth authorization jwt hmac policy expires key-pair-id "
                                "googleaccessid sv se sp sr st spr";
    fp_text parts = fp_text_of("signature token secret password credential accesskey access_key "
                               "apikey api_key api-key x-amz- x-goog-");
    fp_text name = name_of(parameter);
    for (fp_text part; fp_text_split(&parts, ' ', &part);)
        if (contains_in_any_case(name, part))
            return true;
    return fp_text_find_word(names, ' ', name) >= 0;
}

/* The other parameters of an Azure shared access signature (SAS). Their names are too short to
 * count as secrets unless the query also has `sig`. */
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

/* The length of the ampersand that a text starts with, which JSON may spell as an escape; or 0. */
static size_t length_of_ampersand(fp_text text) {
    static const char escaped[] = "\\u0026";
    if (fp_text_starts(text, "&"))
        return 1;
    return fp_text_starts(text, escaped) ? strlen(escaped) : 0;
}

/* The length of the text up to the URL's end or the first of the characters `ends`. It never cuts a
 * JSON escape in two. */
static size_t length_until(const scrubber *c, fp_text text, const char *ends) {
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

static bool has_sas_signature(const scrubber *c) {
    fp_text rest = c->rest;
    for (size_t separator = 1; separator; separator = length_of_ampersand(rest)) {
        rest = fp_text_after(rest, separator);
        if (fp_text_starts(rest, "sig="))
            return true;
        rest = fp_text_after(rest, length_until(c, rest, "&"));
    }
    return false;
}

static void copy_query(scrubber *c) {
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

/* Copies a URL from just after its //. An S3 key has no query, even if it holds a question mark. */
static void copy_url(scrubber *c, bool has_query) {
    const char *at_sign = memrchr(c->rest.data, '@', length_until(c, c->rest, "/?"));
    if (at_sign)
        c->rest = fp_text_after(c->rest, (size_t)(at_sign + 1 - c->rest.data));
    if (!has_query)
        return;
    keep(c, length_until(c, c->rest, "?"));
    if (fp_text_starts(c->rest, "?"))
        copy_query(c);
}

/* The length of the // that a text starts with, which JSON may spell \/\/; or 0. */
static size_t length_of_slashes(fp_text text) {
    if (fp_text_starts(text, "//"))
        return 2;
    return fp_text_starts(text, "\\/\\/") ? 4 : 0;
}

static size_t remove_secrets(char *text, size_t size, bool is_one_url) {
    scrubber c = {.to = text, .rest = {text, size}, .is_one_url = is_one_url};
    for (const char *colon; (colon = memchr(c.rest.data, ':', c.rest.size));) {
        keep(&c, (size_t)(colon + 1 - c.rest.data));
        bool is_s3 = c.to - text > 2 && fp_text_alike((fp_text){c.to - 3, 2}, fp_text_of("s3"));
        size_t slashes = length_of_slashes(c.rest);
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
