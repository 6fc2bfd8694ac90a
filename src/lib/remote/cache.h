/* A cache of the bytes fetched from remote archives, shared by a process and those forked from it.
 * Many workers read the same parts of an archive, such as a ZIP's directory or a Parquet page, and
 * with the cache each part is fetched once.
 *
 * The bytes lie in a temporary file, in blocks of 4 KiB. Once the file is full, new blocks replace
 * old ones. Each block has a checksum, so a block that is half written or replaced is simply a
 * miss, and a process may be killed at any point.
 *
 * Before it fetches blocks, a process claims them, only so that no other fetches them too. Claims
 * are POSIX locks, which end with their process. */
#ifndef FP_REMOTE_CACHE_H
#define FP_REMOTE_CACHE_H

#include "framepick.h"
#include "lib/util/bytes.h"

typedef struct fp_cache fp_cache;

/* Returns NULL if TMPDIR cannot be written, or memory has run out. */
fp_cache *fp_cache_create(void);

/* Accepts NULL. */
void fp_cache_destroy(fp_cache *cache);

/* The descriptor that a forked process must keep open; -1 for a NULL cache. */
int fp_cache_descriptor(const fp_cache *cache);

/* The blocks that are set aside for one object. An area is valid in every process. */
typedef struct {
    uint64_t key; /* a hash of the object's URL and version */
    int64_t first_block, size;
} fp_cache_area;

/* Sets aside a new, empty area. */
fp_cache_area fp_cache_new_area(fp_cache *cache, uint64_t key, int64_t size);

/* An area of at most one block, whose position follows from its key alone. It is for a header that
 * tells other processes where an object's area is. */
fp_cache_area fp_cache_header_area(uint64_t key, int64_t size);

/* Reads no further than the end of a block. Returns the number of bytes read, or 0 for a miss. */
size_t fp_cache_read(const fp_cache *cache, fp_cache_area area, int64_t position, void *data,
                     size_t size);

/* Stores the whole blocks among these bytes, as far as the disk has room. */
void fp_cache_write(fp_cache *cache, fp_cache_area area, int64_t position, fp_bytes bytes);

/* Drops the area's first block. */
void fp_cache_forget(fp_cache *cache, fp_cache_area area);

/* Claims the run of missing blocks at the start of `wanted`, and sets *claimed to their byte range,
 * which is empty if the first block is cached. Returns false if another process has claimed the
 * first block. */
bool fp_cache_claim(const fp_cache *cache, fp_cache_area area, fp_range wanted, fp_range *claimed);

void fp_cache_release(const fp_cache *cache, fp_cache_area area, fp_range claimed);

#endif
