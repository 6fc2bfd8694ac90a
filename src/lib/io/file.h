/* Reading and writing files whole, through interruptions and short transfers. */
#ifndef FP_IO_FILE_H
#define FP_IO_FILE_H

#include <stdbool.h>
#include <sys/types.h>

#include "lib/util/buffer.h"
#include "lib/util/error.h"

/* Which file it is, whatever its name. Zero is none. */
typedef struct {
    dev_t device;
    ino_t inode;
} fp_identity;

/* Of the regular file at `path`, or with a NULL path at `descriptor`. */
fp_identity fp_identity_of(const char *path, int descriptor);

static inline bool fp_same_file(fp_identity a, fp_identity b) {
    return a.inode && a.inode == b.inode && a.device == b.device;
}

/* A video's bytes: all of a file, or one member of a tar. */
typedef struct {
    int descriptor;
    fp_identity identity;
    int64_t offset, size;
    uint64_t version; /* differs once the file is changed or replaced; never 0 */
    int failure;      /* the errno of the first read or allocation for it that failed, or 0 */
} fp_source;

/* Returns the bytes read: fewer than `size` at the end, or with `failure` set. */
size_t fp_source_read(fp_source *file, int64_t position, void *data, size_t size);

/* Gives the file's `failure` as a reject, and returns false. */
bool fp_fail_to_read(const fp_source *file, fp_error *error);

/* Each returns false with errno set. */
bool fp_write_all(int descriptor, const void *data, size_t size);
bool fp_read_all(int descriptor, void *data, size_t size);
bool fp_load_file(const char *path, size_t limit, fp_buffer *out); /* EFBIG past the limit */

/* Makes a rename or removal of `path` survive a power cut. */
bool fp_sync_folder_of(const char *path);

#endif
