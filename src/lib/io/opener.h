/* A row's path into bytes to read: a file, or a member of a tar. */
#ifndef FP_IO_OPENER_H
#define FP_IO_OPENER_H

#include "lib/io/tar.h"
#include "table/inputs.h"

typedef struct fp_cached_tar fp_cached_tar;

/* Start with `root` set and the rest zeroed. */
typedef struct {
    const char *root;
    fp_buffer path; /* of the file that is open, which for a member is its tar */
    fp_source whole;
    bool is_open;
    fp_buffer resolved;
    fp_cached_tar *cache; /* the headers of the tars used last */
} fp_opener;

/* The file stays open until the next call. `item` may say where a member lies. */
bool fp_opener_open(fp_opener *opener, fp_text path, const fp_item *item, fp_source *file,
                    fp_error *error);

void fp_opener_free(fp_opener *opener);

/* Opens a regular file, and never waits on a FIFO or a device. Leaves errno as open set it. */
bool fp_open_regular(const char *path, fp_source *file, fp_error *error);

#endif
