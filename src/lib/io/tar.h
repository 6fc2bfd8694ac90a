/* Where the members of a plain tar lie, from its headers. */
#ifndef FP_IO_TAR_H
#define FP_IO_TAR_H

#include "lib/io/file.h"
#include "lib/util/error.h"

typedef struct {
    uint64_t hash;        /* of its name */
    int64_t offset, size; /* a size of -1: its bytes are not stored in one piece */
    uint64_t target;      /* of a symbolic link that is not followed yet: the hash of that name */
} fp_member;

/* Start with a zeroed one. */
typedef struct {
    fp_member *at;
    size_t count, capacity;
    uint32_t *slots; /* a hash table of places in `at`, plus 1 */
    size_t slot_count;
} fp_tar;

/* Reads every header. `names`, if given, gets each member's name and a NUL, in the order of `at`.
 * After a failure, the members before it are there all the same. */
bool fp_tar_read(fp_tar *tar, fp_source *file, fp_buffer *names, fp_error *error);

/* The last member of that name, which is the one that unpacking would leave. */
const fp_member *fp_tar_find(const fp_tar *tar, fp_text name);

void fp_tar_free(fp_tar *tar);

#endif
