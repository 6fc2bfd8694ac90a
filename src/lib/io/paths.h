/* What a path means, given a root and the places whose URLs are allowed. */
#ifndef FP_IO_PATHS_H
#define FP_IO_PATHS_H

#include "framepick.h"
#include "lib/util/path.h"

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
