/* Which storage or kind of archive a path names. */
#ifndef FP_IO_REGISTRY_H
#define FP_IO_REGISTRY_H

#include "lib/io/archive.h"
#include "lib/io/source.h"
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

#endif
