/* Local and mounted files: as sources, and as temporary files. */
#ifndef FP_IO_FILE_H
#define FP_IO_FILE_H

#include "framepick.h"
#include "lib/io/source.h"

/* Opens a regular file. It fails for a FIFO or a device, and never blocks on one. */
bool fp_file_open(fp_source *source, const char *path, fp_error *error);

/* The first `size` bytes of an open file. Closing the source closes the descriptor. */
fp_source fp_source_of_descriptor(int descriptor, int64_t size);

/* TMPDIR, or /tmp if it is not set. */
const char *fp_temporary_folder(void);

/* Creates a file in fp_temporary_folder(), and unlinks it at once. Returns its descriptor, or -1
 * with errno set. */
int fp_open_temporary_file(void);

/* The identity of the file at `path`, or at `descriptor` if `path` is NULL. It is zero unless that
 * is a regular file. */
fp_identity fp_identity_of(const char *path, int descriptor);

#endif
