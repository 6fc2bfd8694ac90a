/* Which storage or kind of archive a path names. */
#ifndef FP_IO_PATHS_H
#define FP_IO_PATHS_H

#include "framepick.h"
#include "lib/io/archive.h"
#include "lib/io/source.h"
#include "lib/util/path.h"
#include "lib/util/text.h"

/* The first of registry.mk that claims the path. Local files, which come last, claim any. */
const fp_storage *fp_storage_of(fp_access access, const char *path);

/* These two call that storage. */
static inline bool fp_open_path(fp_access access, const char *path, fp_source *source,
                                fp_error *error) {
    return fp_storage_of(access, path)->open(access, path, source, error);
}

static inline int fp_look_up(fp_access access, const char *path, fp_path_status *status) {
    return fp_storage_of(access, path)->look_up(access, path, status);
}

/* Every kind of archive in registry.mk, then NULL. */
extern const fp_archive_format *const fp_archive_formats[];

/* The one whose members are a table's cells, and come with their rows. */
extern const fp_archive_format fp_parquet_archive;

/* By the path's extension, in any letter case; NULL where that is no archive's. */
const fp_archive_format *fp_archive_format_of(fp_text path);

/* What a path means, given a root and the places whose URLs are allowed. */

/* Without a remote, whatever looks like a URL is the name of a local file. */
static inline bool fp_is_remote_path(const fp_remote *remote, fp_text path) {
    return remote && fp_path_is_url(path);
}

/* The memory that fp_resolve_path needs. */
size_t fp_resolved_size(const char *root, fp_text path);

/* Puts a relative path under `root`, which may be NULL, and returns the end of the string. Under an
 * HTTP root the path is a name, and so is encoded. */
char *fp_resolve_path(const fp_remote *remote, const char *root, fp_text path, char *out);

/* A server cannot say which part of a URL is a file. This takes the last one that is named like an
 * archive and has more behind it, and gives the length up to its end; or 0. */
size_t fp_archive_in_url(fp_text url);

#endif
