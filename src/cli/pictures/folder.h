/* Files under one folder, which no name can lead out of, and which appear whole or not at all. */
#ifndef FP_CLI_PICTURES_FOLDER_H
#define FP_CLI_PICTURES_FOLDER_H

#include "lib/util/error.h"
#include "lib/util/text.h"
#include "text/buffer.h"

/* Appends a relative path that mirrors `path`: it is not absolute, has no . or .. and no control
 * characters, and its last part leaves room for a suffix. Different paths may give the same one. */
void fp_put_mirror_path(fp_buffer *out, fp_text path);

/* Whether a file that is not empty is at `name`, below the open folder `root`, and was published
 * with this stamp. */
bool fp_folder_has(int root, const char *name, uint64_t stamp);

typedef struct {
    int folder, descriptor;
    const char *name, *last_part;
    char temporary[48];
    bool is_named; /* `temporary` exists */
} fp_pending_file;

/* Starts a file at `name`, making its folders. Symbolic links are not followed. `name` must
 * outlive the file, which needs fp_pending_file_close even after a failure. */
bool fp_pending_file_open(fp_pending_file *file, int root, const char *name, fp_error *error);
bool fp_pending_file_write(fp_pending_file *file, int64_t offset, const void *data, size_t size,
                           fp_error *error);
/* The stamp says what the file was made from. It is kept outside the file's bytes. */
bool fp_pending_file_publish(fp_pending_file *file, uint64_t stamp, fp_error *error);
void fp_pending_file_close(fp_pending_file *file);

#endif
