/* Where the members of many archives lie, in memory that forked processes share. So a shuffled list
 * has each archive's headers read about once, however many workers there are. Entries are only
 * added, and without a lock: a process may be killed at any point. */
#ifndef FP_IO_DIRECTORY_H
#define FP_IO_DIRECTORY_H

#include "lib/io/archive.h"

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
