#include "lib/io/paths.h"

#include "lib/util/text.h"
#include "registered.h"

#define DECLARE_STORAGE(name) extern const fp_storage fp_##name##_storage;
#define LIST_STORAGE(name) &fp_##name##_storage,
FP_EACH_STORAGE(DECLARE_STORAGE)
static const fp_storage *const storages[] = {FP_EACH_STORAGE(LIST_STORAGE)};

#define DECLARE_ARCHIVE(name) extern const fp_archive_format fp_##name##_archive;
#define LIST_ARCHIVE(name) &fp_##name##_archive,
/* NOLINTNEXTLINE(readability-redundant-declaration): the header declares Parquet's too */
FP_EACH_ARCHIVE(DECLARE_ARCHIVE)
const fp_archive_format *const fp_archive_formats[] = {FP_EACH_ARCHIVE(LIST_ARCHIVE) NULL};

const fp_storage *fp_storage_of(fp_access access, const char *path) {
    size_t i = 0;
    while (i + 1 < FP_COUNT(storages) && !storages[i]->claims(access, path))
        i++;
    return storages[i];
}

/* This runs for every input. So it finds the extension itself, which is quicker than
 * fp_path_extension for one of a few letters, and rules formats out by their first letter. */
const fp_archive_format *fp_archive_format_of(fp_text path) {
    path = fp_without_download_query(path);
    size_t start = path.size;
    while (start && path.data[start - 1] != '.' && path.data[start - 1] != '/')
        start--;
    if (!start || start == path.size || path.data[start - 1] != '.')
        return NULL;
    fp_text extension = fp_text_after(path, start);
    char initial = fp_lower_case(extension.data[0]);
    for (const fp_archive_format *const *format = fp_archive_formats; *format; format++) {
        const char *known = (*format)->extension;
        if (known[0] == initial && fp_text_alike(extension, fp_text_of(known)))
            return *format;
    }
    return NULL;
}

fp_scheme fp_scheme_of(fp_text text) {
    static const fp_text prefixes[] = {[FP_S3] = FP_LITERAL("s3://"),
                                       [FP_HTTP] = FP_LITERAL("http://"),
                                       [FP_HTTPS] = FP_LITERAL("https://")};
    for (fp_scheme scheme = FP_S3; scheme < FP_OTHER_SCHEME; scheme++) {
        fp_text start = {text.data, FP_MIN(text.size, prefixes[scheme].size)};
        if (fp_text_alike(start, prefixes[scheme]))
            return scheme;
    }
    return FP_OTHER_SCHEME;
}

char *fp_url_encode(char *out, fp_text text, const char *kept) {
    static const char digits[] = "0123456789ABCDEF";
    for (size_t i = 0; i < text.size; i++) {
        char c = text.data[i];
        bool is_kept_mark = c && (strchr("-._~", c) || strchr(kept, c));
        if (fp_is_letter(c) || fp_is_digit(c) || is_kept_mark) {
            *out++ = c;
            continue;
        }
        *out++ = '%';
        *out++ = digits[(uint8_t)c >> 4];
        *out++ = digits[c & 15];
    }
    return out;
}

size_t fp_resolved_size(const char *root, fp_text path) {
    if (!root)
        return path.size + 1;
    fp_text start = fp_text_of(root);
    return start.size + (fp_path_is_url(start) ? 3 : 1) * path.size + 2;
}

/* The length of the path up to the end of its last segment that is named like an archive; 0 if
 * there is none, or nothing follows it. */
static size_t end_of_archive(fp_text path) {
    size_t found = 0;
    fp_text rest = path;
    for (fp_text part; fp_text_split(&rest, '/', &part);)
        if (fp_archive_format_of(part))
            found = rest.data && rest.size ? (size_t)(part.data + part.size - path.data) : 0;
    return found;
}

size_t fp_archive_in_url(fp_text url) {
    const char *url_end = url.data + url.size;
    const char *separator = memmem(url.data, url.size, "://", 3);
    if (!separator)
        return 0;
    const char *host = separator + 3;
    const char *path = memchr(host, '/', (size_t)(url_end - host));
    size_t found = path ? end_of_archive(fp_text_between(path, url_end)) : 0;
    if (!found)
        return 0;
    size_t end = (size_t)(path - url.data) + found;
    bool is_in_query = fp_scheme_of(url) != FP_S3 && memchr(url.data, '?', end);
    return is_in_query ? 0 : end;
}

/* A member's name is never sent to the server, so it is not encoded. */
static char *put_under_url(char *out, fp_text root, fp_text path) {
    out = mempcpy(out, root.data, root.size);
    if (out[-1] != '/')
        *out++ = '/';
    if (fp_scheme_of(root) == FP_S3)
        return mempcpy(out, path.data, path.size);
    size_t sent = end_of_archive(path) ? end_of_archive(path) : path.size;
    out = fp_url_encode(out, (fp_text){path.data, sent}, "/");
    return mempcpy(out, path.data + sent, path.size - sent);
}

char *fp_resolve_path(const fp_remote *remote, const char *root, fp_text path, char *out) {
    bool is_relative = root && !fp_text_starts(path, "/") && !fp_is_remote_path(remote, path);
    if (is_relative && fp_is_remote_path(remote, fp_text_of(root))) {
        out = put_under_url(out, fp_text_of(root), path);
    } else {
        if (is_relative)
            out = stpcpy(stpcpy(out, root), "/");
        out = mempcpy(out, path.data, path.size);
    }
    *out = '\0';
    return out;
}
