/* The bytes of remote archives that have been fetched, shared by all processes that are forked from
 * one. Many workers read the same parts of an archive, such as a ZIP's directory or a Parquet page,
 * and this way each part is fetched once.
 *
 * The bytes lie in a temporary file, in blocks of 4 KiB. Once it is full, new blocks replace old
 * ones. Each block has a checksum, so one that is half written or replaced is simply a miss: a
 * process may be killed at any point. Claims only keep two processes from fetching the same block.
 * They are POSIX locks, which end with their process. */
#ifndef FP_REMOTE_CACHE_H
#define FP_REMOTE_CACHE_H

#include "framepick.h"
#include "lib/util/bytes.h"

typedef struct fp_cache fp_cache;

/* NULL where TMPDIR cannot be written, or memory has run out. */
fp_cache *fp_cache_create(void);

/* Also takes NULL. */
void fp_cache_destroy(fp_cache *cache);

/* The descriptor that a forked process must keep open; -1 for NULL. */
int fp_cache_descriptor(const fp_cache *cache);

/* Where one object's bytes are kept. It is the same in every process. */
typedef struct {
    uint64_t key; /* of the object and its version */
    int64_t first_block, size;
} fp_cache_area;

/* A new, empty area. */
fp_cache_area fp_cache_new_area(fp_cache *cache, uint64_t key, int64_t size);

/* An area of up to one block that its key alone can find, for a note of where a larger one is. */
fp_cache_area fp_cache_note_area(uint64_t key, int64_t size);

/* Returns the bytes read, which end with their block at the latest; 0 where they are not kept. */
size_t fp_cache_read(const fp_cache *cache, fp_cache_area area, int64_t position, void *data,
                     size_t size);

/* Keeps the whole blocks among these bytes, as far as there is room on the disk. */
void fp_cache_write(fp_cache *cache, fp_cache_area area, int64_t position, fp_bytes bytes);

/* Drops the area's first block. */
void fp_cache_forget(fp_cache *cache, fp_cache_area area);

/* Claims the missing blocks at the start of `wanted`, and gives *claimed their bytes. That range is
 * empty where the first block is kept. False where another process has claimed it. */
bool fp_cache_claim(const fp_cache *cache, fp_cache_area area, fp_range wanted, fp_range *claimed);

void fp_cache_release(const fp_cache *cache, fp_cache_area area, fp_range claimed);

#endif
