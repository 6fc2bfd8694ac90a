/* Files that hold other files, which a path names as if they were folders: shard.tar/clip.mp4. */
#ifndef FP_IO_ARCHIVE_H
#define FP_IO_ARCHIVE_H

#include "lib/io/source.h"
#include "lib/util/text.h"

typedef struct {
    uint64_t hash;        /* of its name */
    int64_t offset, size; /* a size of -1: its bytes are not stored in one piece */
    uint64_t target;      /* of a symbolic link that is not followed yet: the hash of that name */
    bool is_alias;        /* another name of a member, which opens it and is not listed */
} fp_member;

/* Start with a zeroed one, and `keeps_names` set if they are wanted. */
typedef struct {
    fp_member *at;
    size_t count, capacity;
    uint32_t *slots; /* a hash table of places in `at`, plus 1 */
    size_t slot_count;
    bool keeps_names;
    fp_byte_array names; /* each with a NUL, in the order of `at` */
} fp_members;

/* NAME.c defines `const fp_archive_format fp_NAME_archive`, and has a line in registry.mk. */
typedef struct {
    const char *extension;
    const char *example; /* of a member's path, for messages */
    bool is_usual;       /* a walk takes it from a folder without --ext */

    /* Adds every member. After a failure, those before it are there all the same. NULL where the
     * names alone say where the members are. */
    bool (*read_members)(fp_source *archive, fp_members *members, fp_error *error);

    /* Optional, where a member is more than a run of the archive's bytes. `state` is `state_size`
     * bytes that start zeroed and last while the archive is open; `free_state` frees what they
     * point to. *opened needs no closing, and is valid until the next call. */
    bool (*open_member)(void *state, fp_source *archive, fp_text name, fp_member member,
                        fp_source *opened, fp_error *error);
    size_t state_size;
    void (*free_state)(void *state);
} fp_archive_format;

/* Without any leading / and ./ */
fp_text fp_member_name(fp_text name);

uint64_t fp_member_hash(fp_text name);

/* Sets the member's hash. False where memory has run out. */
bool fp_members_add(fp_members *members, fp_text name, fp_member member);

/* The last member of that name, which is the one that unpacking would leave; or NULL. */
const fp_member *fp_members_find(const fp_members *members, uint64_t hash);

void fp_members_free(fp_members *members);

/* Where the members of many archives lie, in memory that forked processes share. So a shuffled list
 * has each archive's headers read about once, however many workers there are. Entries are only
 * added, and without a lock: a process may be killed at any point. */

typedef struct fp_directory fp_directory;

/* Takes memory as it fills, up to 256 MiB for ten million members. NULL where there is none. */
fp_directory *fp_directory_map(void);

/* Also takes NULL. */
void fp_directory_unmap(fp_directory *directory);

/* `key` stands for the archive and its version. False where the directory is full. */
bool fp_directory_add(fp_directory *directory, uint64_t key, const fp_members *members);

typedef enum { FP_ARCHIVE_UNKNOWN, FP_MEMBER_ABSENT, FP_MEMBER_FOUND } fp_lookup;

/* Gives the member with `member->hash` its offset and size. */
fp_lookup fp_directory_find(const fp_directory *directory, uint64_t key, fp_member *member);

#endif
