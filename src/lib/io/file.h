/* Local and mounted files. */
#ifndef FP_IO_FILE_H
#define FP_IO_FILE_H

#include "framepick.h"
#include "lib/io/source.h"

/* Opens a regular file, and never waits on a FIFO or a device. */
bool fp_file_open(fp_source *source, const char *path, fp_error *error);

/* The first `size` bytes of an open file. Closing the source closes the descriptor. */
fp_source fp_source_of_descriptor(int descriptor, int64_t size);

/* TMPDIR, or the usual one. */
const char *fp_temporary_folder(void);

/* A new file in that folder that has no name. Returns its descriptor, or -1 with errno set. */
int fp_open_temporary_file(void);

/* Of the regular file at `path`, or with a NULL path at `descriptor`. */
fp_identity fp_identity_of(const char *path, int descriptor);

/* Each returns false with errno set. */
bool fp_write_all(int descriptor, const void *data, size_t size);
bool fp_read_all(int descriptor, void *data, size_t size);

/* Makes a rename or removal of `path` survive a power cut. */
bool fp_sync_folder_of(const char *path);

#endif
