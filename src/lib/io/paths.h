/* What a path names, by its text alone: a local file or a URL, which storage serves it, and whether
 * it is an archive. The storages and archive formats are those of registry.mk. */
#ifndef FP_IO_PATHS_H
#define FP_IO_PATHS_H

#include "lib/io/archive.h"
#include "lib/io/source.h"
#include "lib/util/text.h"

/* Without --remote, whatever looks like a URL is the name of a local file. */
static inline bool fp_is_remote_path(const fp_remote *remote, fp_text path) {
    return remote && fp_path_is_url(path);
}

typedef enum { FP_S3, FP_HTTP, FP_HTTPS, FP_OTHER_SCHEME } fp_scheme;

/* Ignores letter case. A path that is not a URL also has FP_OTHER_SCHEME. */
fp_scheme fp_scheme_of(fp_text text);

/* Percent-encodes all but letters, digits, -._~ and the characters of `kept`. It writes at most
 * three bytes for each byte of the text, and no NUL. Returns the end of what it wrote. */
char *fp_url_encode(char *out, fp_text text, const char *kept);

/* The size of the buffer that fp_resolve_path needs. */
size_t fp_resolved_size(const char *root, fp_text path);

/* Writes the path to `out`, under `root` if the path is relative and `root` is not NULL. Under an
 * HTTP root the path is a plain file name, so it is percent-encoded. Returns the end of the
 * string. */
char *fp_resolve_path(const fp_remote *remote, const char *root, fp_text path, char *out);

/* The first storage of registry.mk that claims the path. Local files come last, and claim any. */
const fp_storage *fp_storage_of(fp_access access, const char *path);

static inline bool fp_open_path(fp_access access, const char *path, fp_source *source,
                                fp_error *error) {
    return fp_storage_of(access, path)->open(access, path, source, error);
}

/* Like stat(2), for any storage. Returns an errno, or 0. */
static inline int fp_stat_path(fp_access access, const char *path, fp_path_status *status) {
    return fp_storage_of(access, path)->look_up(access, path, status);
}

/* Every archive format of registry.mk, followed by NULL. */
extern const fp_archive_format *const fp_archive_formats[];

/* Parquet is the one format whose members are a table's cells, and are listed with their rows. */
extern const fp_archive_format fp_parquet_archive;

/* The format that the path's extension stands for, in any letter case; NULL if there is none. */
const fp_archive_format *fp_archive_format_of(fp_text path);

/* A server cannot say which part of a URL is a file. So the archive is taken to be the last segment
 * that is named like one, provided that a member's name follows it. Returns the length of the
 * archive's URL (up to .tar in https://host/a.tar/b.mp4), or 0 if there is none. */
size_t fp_archive_in_url(fp_text url);

#endif
