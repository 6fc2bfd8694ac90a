#include "lib/io/paths.h"

#include "lib/remote/url.h"
#include "lib/util/path.h"
#include "registered.h"

#define DECLARE_STORAGE(name) extern const fp_storage fp_##name##_storage;
#define LIST_STORAGE(name) &fp_##name##_storage,
FP_EACH_STORAGE(DECLARE_STORAGE)
static const fp_storage *const storages[] = {FP_EACH_STORAGE(LIST_STORAGE)};

#define DECLARE_ARCHIVE(name) extern const fp_archive_format fp_##name##_archive;
#define LIST_ARCHIVE(name) &fp_##name##_archive,
FP_EACH_ARCHIVE(
    DECLARE_ARCHIVE) /* NOLINT(readability-redundant-declaration): one is in the header */
const fp_archive_format *const fp_archive_formats[] = {FP_EACH_ARCHIVE(LIST_ARCHIVE) NULL};

const fp_storage *fp_storage_of(fp_access access, const char *path) {
    size_t place = 0;
    while (place + 1 < FP_COUNT(storages) && !storages[place]->claims(access, path))
        place++;
    return storages[place];
}

const fp_archive_format *fp_archive_format_of(fp_text path) {
    fp_text extension = fp_path_extension(fp_without_download_query(path));
    const fp_archive_format *const *format = fp_archive_formats;
    while (*format && !fp_text_alike(extension, fp_text_of((*format)->extension)))
        format++;
    return *format;
}

size_t fp_resolved_size(const char *root, fp_text path) {
    if (!root)
        return path.size + 1;
    fp_text start = fp_text_of(root);
    return start.size + (fp_path_is_url(start) ? 3 : 1) * path.size + 2;
}

static size_t end_of_archive(fp_text path) {
    size_t found = 0;
    fp_text rest = path;
    for (fp_text part; fp_text_split(&rest, '/', &part);)
        if (fp_archive_format_of(part))
            found = rest.data && rest.size ? (size_t)(part.data + part.size - path.data) : 0;
    return found;
}

size_t fp_archive_in_url(fp_text url) {
    const char *host = memmem(url.data, url.size, "://", 3);
    const char *path =
        host ? memchr(host + 3, '/', (size_t)(url.data + url.size - host - 3)) : NULL;
    size_t found = path ? end_of_archive(fp_text_between(path, url.data + url.size)) : 0;
    size_t end = found ? (size_t)(path - url.data) + found : 0;
    bool is_in_query = fp_scheme_of(url) != FP_S3 && memchr(url.data, '?', end);
    return is_in_query ? 0 : end;
}

/* A member's name is never sent. */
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
