/* Reading a whole local file into a buffer. */
#ifndef FP_TEXT_FILES_H
#define FP_TEXT_FILES_H

#include "lib/io/file.h"
#include "text/buffer.h"

/* Replaces the contents of `out` with the whole file. Returns false with errno set, which is EFBIG
 * for a file of more than `limit` bytes. */
bool fp_load_file(const char *path, size_t limit, fp_buffer *out);

#endif
