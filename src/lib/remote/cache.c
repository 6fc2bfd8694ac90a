#include "lib/remote/cache.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "lib/io/file.h"
#include "lib/util/array.h"
#include "lib/util/hash.h"
#include "lib/util/limits.h"

enum { BLOCK_SIZE = 4096, HEADER_SLOTS = 1 << 14, MOST_SLOTS = FP_MAX_CACHE_BYTES / BLOCK_SIZE };

typedef struct {
    _Atomic uint64_t tag; /* identifies the block that is in the slot */
    _Atomic uint64_t checksum;
} slot;

/* The whole struct lies in shared memory. Header areas have the first slots and block numbers. */
struct fp_cache {
    int descriptor;
    int64_t slot_count; /* not counting the headers' slots */
    _Atomic int64_t next_block;
    slot slots[HEADER_SLOTS + MOST_SLOTS];
};

/* The cache takes at most a quarter of the disk's free space. */
static int64_t slots_that_fit(int descriptor) {
    enum { SHARE_OF_FREE_SPACE = 4 };
    struct statvfs disk;
    if (fstatvfs(descriptor, &disk))
        return MOST_SLOTS;
    uint64_t free_blocks = disk.f_bavail * disk.f_frsize / BLOCK_SIZE;
    return (int64_t)FP_MIN(free_blocks / SHARE_OF_FREE_SPACE + 1, MOST_SLOTS);
}

fp_cache *fp_cache_create(void) {
    int descriptor = fp_open_temporary_file();
    if (descriptor < 0)
        return NULL;
    fp_cache *cache = mmap(NULL, sizeof *cache, PROT_READ | PROT_WRITE,
                           MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (cache == MAP_FAILED) {
        close(descriptor);
        return NULL;
    }
    cache->descriptor = descriptor;
    cache->slot_count = slots_that_fit(descriptor);
    cache->next_block = HEADER_SLOTS;
    return cache;
}

void fp_cache_destroy(fp_cache *cache) {
    if (!cache)
        return;
    close(cache->descriptor);
    munmap(cache, sizeof *cache);
}

int fp_cache_descriptor(const fp_cache *cache) {
    return cache ? cache->descriptor : -1;
}

static int64_t blocks_up_to(int64_t position) {
    return position / BLOCK_SIZE + (position % BLOCK_SIZE > 0);
}

/* An area that is larger than the cache wraps around anyway, so it need not be given more
 * numbers. */
fp_cache_area fp_cache_new_area(fp_cache *cache, uint64_t key, int64_t size) {
    int64_t first = atomic_fetch_add(&cache->next_block, FP_MIN(blocks_up_to(size), MOST_SLOTS));
    return (fp_cache_area){.key = key, .first_block = first, .size = size};
}

fp_cache_area fp_cache_header_area(uint64_t key, int64_t size) {
    return (fp_cache_area){
        .key = key, .first_block = (int64_t)(key / 2 % HEADER_SLOTS), .size = size};
}

/* In these functions, `block` counts from the start of the area. */

static int64_t slot_of(const fp_cache *cache, fp_cache_area area, int64_t block) {
    int64_t number = area.first_block + block;
    return number < HEADER_SLOTS ? number
                                 : HEADER_SLOTS + (number - HEADER_SLOTS) % cache->slot_count;
}

static uint64_t tag_of(fp_cache_area area, int64_t block) {
    return XXH3_64bits_withSeed(&block, sizeof block, area.key) | 1;
}

static size_t size_of(fp_cache_area area, int64_t block) {
    return (size_t)FP_MIN(area.size - block * BLOCK_SIZE, BLOCK_SIZE);
}

static bool has_block(const fp_cache *cache, fp_cache_area area, int64_t block) {
    return cache->slots[slot_of(cache, area, block)].tag == tag_of(area, block);
}

size_t fp_cache_read(const fp_cache *cache, fp_cache_area area, int64_t position, void *data,
                     size_t size) {
    uint8_t bytes[BLOCK_SIZE];
    int64_t block = position / BLOCK_SIZE;
    if (!has_block(cache, area, block))
        return 0;
    int64_t index = slot_of(cache, area, block);
    size_t stored = size_of(area, block), skipped = (size_t)(position % BLOCK_SIZE);
    if (pread(cache->descriptor, bytes, stored, index * BLOCK_SIZE) != (ssize_t)stored)
        return 0;
    if (XXH3_64bits_withSeed(bytes, stored, tag_of(area, block)) != cache->slots[index].checksum)
        return 0;
    size = FP_MIN(size, stored - skipped);
    memcpy(data, bytes + skipped, size);
    return size;
}

void fp_cache_write(fp_cache *cache, fp_cache_area area, int64_t position, fp_bytes bytes) {
    int64_t end = position + (int64_t)bytes.size;
    int64_t end_block = end >= area.size ? blocks_up_to(area.size) : end / BLOCK_SIZE;
    for (int64_t block = blocks_up_to(position); block < end_block; block++) {
        const uint8_t *data = bytes.data + (block * BLOCK_SIZE - position);
        int64_t index = slot_of(cache, area, block);
        size_t size = size_of(area, block);
        if (pwrite(cache->descriptor, data, size, index * BLOCK_SIZE) != (ssize_t)size)
            return;
        cache->slots[index].checksum = XXH3_64bits_withSeed(data, size, tag_of(area, block));
        cache->slots[index].tag = tag_of(area, block);
    }
}

void fp_cache_forget(fp_cache *cache, fp_cache_area area) {
    cache->slots[slot_of(cache, area, 0)].tag = 0;
}

/* Locks one byte of the file for each block number. On a file system without locks, every claim
 * succeeds. */
static bool set_lock(const fp_cache *cache, fp_cache_area area, int64_t block, int64_t count,
                     short type) {
    struct flock lock = {.l_type = type, .l_start = area.first_block + block, .l_len = count};
    if (!count || !fcntl(cache->descriptor, F_SETLK, &lock))
        return true;
    return errno != EACCES && errno != EAGAIN;
}

static int64_t count_missing(const fp_cache *cache, fp_cache_area area, int64_t first,
                             int64_t most) {
    int64_t count = 0;
    while (count < most && !has_block(cache, area, first + count))
        count++;
    return count;
}

bool fp_cache_claim(const fp_cache *cache, fp_cache_area area, fp_range wanted, fp_range *claimed) {
    int64_t first = wanted.start / BLOCK_SIZE;
    int64_t locked = count_missing(cache, area, first, blocks_up_to(wanted.end) - first);
    *claimed = (fp_range){0};
    while (!set_lock(cache, area, first, locked, F_WRLCK)) {
        locked /= 2;
        if (!locked)
            return false;
    }
    /* Another process may have fetched some of them just before the lock was set. */
    int64_t count = count_missing(cache, area, first, locked);
    set_lock(cache, area, first + count, locked - count, F_UNLCK);
    if (count)
        *claimed = (fp_range){.start = first * BLOCK_SIZE,
                              .end = FP_MIN((first + count) * BLOCK_SIZE, area.size)};
    return true;
}

void fp_cache_release(const fp_cache *cache, fp_cache_area area, fp_range claimed) {
    int64_t first = claimed.start / BLOCK_SIZE;
    set_lock(cache, area, first, blocks_up_to(claimed.end) - first, F_UNLCK);
}
