/* Writes files safely below an output folder. No name can lead out of the folder, and a file
 * appears whole or not at all. Each file has a stamp, a number that says what it was made from,
 * which is kept in its metadata and not in its bytes. */
#ifndef FP_CLI_PICTURES_FOLDER_H
#define FP_CLI_PICTURES_FOLDER_H

#include "lib/util/error.h"
#include "lib/util/text.h"
#include "text/buffer.h"

/* Makes the folder and its parents, as mkdir -p does. */
bool fp_folder_make(const char *path, fp_error *error);

/* Opens the folder as *root, unless that is open: it starts as -1. Each worker does so itself,
 * since it keeps none of the supervisor's descriptors. */
bool fp_folder_open(const char *path, int *root, fp_error *error);

/* Appends a relative path that mirrors `path`: it is not absolute, has no . or .. and no control
 * characters, and its last part leaves room for a suffix. So /data/../a.mp4 becomes data/__/a.mp4.
 * Different paths may give the same result. */
void fp_put_mirror_path(fp_buffer *out, fp_text path);

/* Whether `name`, below the open folder `root`, is a file that is not empty and has this stamp. */
bool fp_folder_has(int root, const char *name, uint64_t stamp);

/* A file that is being written, and does not have its name yet. */
typedef struct {
    int folder, descriptor;
    const char *name, *last_part;
    char temporary[48];
    bool is_named; /* the file has the name `temporary` for now */
} fp_pending_file;

/* Starts a file at `name`, making its folders. Symbolic links are not followed. `name` must
 * outlive the file, which needs fp_pending_file_close even after a failure. */
bool fp_pending_file_open(fp_pending_file *file, int root, const char *name, fp_error *error);
bool fp_pending_file_write(fp_pending_file *file, int64_t offset, const void *data, size_t size,
                           fp_error *error);

/* Stamps and syncs the file, and gives it its name. An earlier file of that name is replaced. */
bool fp_pending_file_publish(fp_pending_file *file, uint64_t stamp, fp_error *error);

/* Discards the file, unless it was published. */
void fp_pending_file_close(fp_pending_file *file);

#endif
