/* Archives are files that hold other files, their members. A path names a member as if the archive
 * were a folder: shard.tar/clip.mp4.
 *
 * An fp_archive_format reads an archive's headers into an fp_members table. Reading them is slow,
 * and a shuffled list comes back to each archive many times, so fp_find_member caches the
 * tables. */
#ifndef FP_IO_ARCHIVE_H
#define FP_IO_ARCHIVE_H

#include "lib/io/source.h"
#include "lib/util/text.h"

typedef struct {
    uint64_t hash;        /* fp_member_hash of its name */
    int64_t offset, size; /* the size is -1 if its bytes are not stored in one piece */
    uint64_t target;      /* for a symbolic link not yet followed: the hash of its target's name */
    bool is_alias;        /* a second name for a member, which can be opened but is not listed */
} fp_member;

/* Start with a zeroed table, and set `keeps_names` to get the names as well as their hashes. */
typedef struct {
    fp_member *at;
    size_t count, capacity;
    uint32_t *slots; /* a hash table: each slot is an index into `at` plus 1, or 0 if it is free */
    size_t slot_count;
    bool keeps_names;
    fp_byte_array names; /* each ending in a NUL, in the order of `at` */
} fp_members;

/* The name without any leading / and ./ */
fp_text fp_member_name(fp_text name);

uint64_t fp_member_hash(fp_text name);

/* Adds the member with the hash of `name`. Returns false if memory has run out. */
bool fp_members_add(fp_members *members, fp_text name, fp_member member);

/* Returns the last member of that name, which is the one that unpacking would leave; or NULL. */
const fp_member *fp_members_find(const fp_members *members, uint64_t hash);

void fp_members_free(fp_members *members);

/* NAME.c defines `const fp_archive_format fp_NAME_archive`, and has a line in registry.mk. */
typedef struct {
    const char *extension;
    const char *example; /* of a member's path, for messages */
    bool is_usual;       /* a folder walk takes such archives even without --ext */

    /* Adds every member to the table. After a failure, the members before the damage stay in it.
     * NULL for a format in which a member's name says where it is, such as Parquet. */
    bool (*read_members)(fp_source *archive, fp_members *members, fp_error *error);

    /* Needed only if a member is not simply a slice of the archive. `state` is `state_size` bytes
     * that start zeroed and last while the archive is open; `free_state` frees what they point to.
     * *opened needs no closing, and is valid until the next call. */
    bool (*open_member)(void *state, fp_source *archive, fp_text name, fp_member member,
                        fp_source *opened, fp_error *error);
    size_t state_size;
    void (*free_state)(void *state);
} fp_archive_format;

/* The first level of the cache: the tables of undamaged archives, in memory that forked processes
 * share. With it, each archive's headers are read about once, however many workers there are.
 * Tables are only ever added, and without a lock, so a process may be killed at any point. */
typedef struct fp_shared_members fp_shared_members;

/* Call this before forking. It takes memory as it fills, up to 256 MiB for ten million members.
 * Returns NULL if it cannot be mapped; everything works without it. */
fp_shared_members *fp_shared_members_map(void);

/* Accepts NULL. */
void fp_shared_members_unmap(fp_shared_members *shared);

/* The second level, private to one opener: the most recently used of the tables that are not
 * shared, because the archive is damaged or the first level is full or absent. NULL is an empty
 * cache. */
typedef struct fp_member_cache fp_member_cache;

void fp_member_cache_free(fp_member_cache *cache);

/* An open archive of a format that has `read_members`. */
typedef struct {
    const fp_archive_format *format;
    const char *path;
    fp_source *source;
} fp_archive;

/* Sets the offset and size of the member with `member->hash`, and reads the archive's headers if
 * neither level has them. `shared` may be NULL. A member that is not listed fails with
 * FP_NOT_FOUND, or in a damaged archive with the error of the damage. */
bool fp_find_member(fp_shared_members *shared, fp_member_cache **cache, fp_archive archive,
                    fp_member *member, fp_error *error);

#endif
