#include "lib/io/directory.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>

enum { BUCKETS = 1 << 16, MOST_ARCHIVES = 1 << 19, MOST_PLACES = 10 << 20 };

typedef struct {
    uint64_t hash;
    int64_t offset, size;
} place;

typedef struct {
    uint64_t key;
    uint32_t first_place, place_count; /* in the order of their hashes */
    unsigned next;                     /* in its bucket */
} archive;

/* Archives are numbered from 1, so that zeroed memory is an empty directory. */
struct fp_directory {
    atomic_uint archive_count, place_count;
    atomic_uint buckets[BUCKETS];
    archive archives[1 + MOST_ARCHIVES];
    place places[MOST_PLACES];
};

/* Under a limit on addresses, the decoders have more need of them. */
fp_directory *fp_directory_map(void) {
    struct rlimit addresses;
    if (getrlimit(RLIMIT_AS, &addresses) || addresses.rlim_cur != RLIM_INFINITY)
        return NULL;
    void *memory = mmap(NULL, sizeof(fp_directory), PROT_READ | PROT_WRITE,
                        MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return memory == MAP_FAILED ? NULL : memory;
}

void fp_directory_unmap(fp_directory *directory) {
    if (directory)
        munmap(directory, sizeof *directory);
}

/* Takes `count` of what `used` counts, and returns the first; -1 where too few are left. */
static int64_t claim(atomic_uint *used, size_t count, unsigned most) {
    unsigned first = *used;
    while (count <= most - first)
        if (atomic_compare_exchange_weak(used, &first, first + (unsigned)count))
            return first;
    return -1;
}

static int compare_places(const void *left, const void *right) {
    const place *a = left, *b = right;
    return (a->hash > b->hash) - (a->hash < b->hash);
}

bool fp_directory_add(fp_directory *directory, uint64_t key, const fp_members *members) {
    int64_t first = claim(&directory->place_count, members->count, MOST_PLACES);
    int64_t earlier = first < 0 ? -1 : claim(&directory->archive_count, 1, MOST_ARCHIVES);
    if (earlier < 0)
        return false;
    place *places = directory->places + first;
    uint32_t count = 0;
    for (size_t i = 0; i < members->count; i++) {
        const fp_member *member = &members->at[i];
        if (fp_members_find(members, member->hash) == member)
            places[count++] =
                (place){.hash = member->hash, .offset = member->offset, .size = member->size};
    }
    qsort(places, count, sizeof *places, compare_places);

    unsigned number = (unsigned)earlier + 1;
    atomic_uint *bucket = &directory->buckets[key % BUCKETS];
    archive *added = &directory->archives[number];
    *added = (archive){.key = key, .first_place = (uint32_t)first, .place_count = count};
    do
        added->next = *bucket;
    while (!atomic_compare_exchange_weak(bucket, &added->next, number));
    return true;
}

fp_lookup fp_directory_find(const fp_directory *directory, uint64_t key, fp_member *member) {
    unsigned number = directory->buckets[key % BUCKETS];
    while (number && directory->archives[number].key != key)
        number = directory->archives[number].next;
    if (!number)
        return FP_ARCHIVE_UNKNOWN;
    const archive *known = &directory->archives[number];
    const place *found =
        bsearch(&(place){.hash = member->hash}, directory->places + known->first_place,
                known->place_count, sizeof *found, compare_places);
    if (!found)
        return FP_MEMBER_ABSENT;
    member->offset = found->offset;
    member->size = found->size;
    return FP_MEMBER_FOUND;
}
