/* Writing bytes to files and pipes, and reading them back. This is not in lib/, because the C
 * library must not import write(). */
#ifndef FP_TEXT_FILES_H
#define FP_TEXT_FILES_H

#include <stdbool.h>
#include <stddef.h>

#include "text/buffer.h"

/* These two go on after interruptions and short transfers. They return false with errno set, which
 * is EIO if the file ends early. */
bool fp_write_all(int descriptor, const void *data, size_t size);
bool fp_read_all(int descriptor, void *data, size_t size);

/* Appends FOLDER/NAME, with one slash. The folder must not be empty. */
void fp_put_path_in(fp_buffer *out, const char *folder, const char *name);

/* Makes a rename or removal of `path` survive a power cut. Returns false with errno set. */
bool fp_sync_folder_of(const char *path);

#endif
