/* Reading and writing local files whole, through interruptions and short transfers. */
#ifndef FP_TEXT_FILES_H
#define FP_TEXT_FILES_H

#include "lib/io/source.h"
#include "text/buffer.h"

/* Of the regular file at `path`, or with a NULL path at `descriptor`. */
fp_identity fp_identity_of(const char *path, int descriptor);

/* Each returns false with errno set. */
bool fp_write_all(int descriptor, const void *data, size_t size);
bool fp_read_all(int descriptor, void *data, size_t size);
bool fp_load_file(const char *path, size_t limit, fp_buffer *out); /* EFBIG past the limit */

/* Makes a rename or removal of `path` survive a power cut. */
bool fp_sync_folder_of(const char *path);

#endif
