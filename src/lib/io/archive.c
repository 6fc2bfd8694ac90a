#include "lib/io/archive.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include "lib/util/hash.h"

fp_text fp_member_name(fp_text name) {
    while (fp_text_starts(name, "/") || fp_text_starts(name, "./"))
        name = fp_text_after(name, 1);
    return name;
}

uint64_t fp_member_hash(fp_text name) {
    name = fp_member_name(name);
    return XXH3_64bits(name.data, name.size);
}

static uint32_t *slot_of(const fp_members *members, uint64_t hash) {
    size_t slot = hash % members->slot_count;
    while (members->slots[slot] && members->at[members->slots[slot] - 1].hash != hash)
        slot = (slot + 1) % members->slot_count;
    return &members->slots[slot];
}

const fp_member *fp_members_find(const fp_members *members, uint64_t hash) {
    uint32_t place = members->count ? *slot_of(members, hash) : 0;
    return place ? &members->at[place - 1] : NULL;
}

/* Keeps the table at most half full. */
static bool make_room_in_slots(fp_members *members) {
    size_t needed = 2 * (members->count + 1);
    if (needed <= members->slot_count)
        return true;
    uint32_t *slots = calloc(2 * needed, sizeof *slots);
    if (!slots)
        return false;
    free(members->slots);
    members->slots = slots;
    members->slot_count = 2 * needed;
    for (size_t i = 0; i < members->count; i++)
        *slot_of(members, members->at[i].hash) = (uint32_t)i + 1;
    return true;
}

static bool keep_name(fp_byte_array *names, fp_text name) {
    if (!FP_TRY_RESERVE(names, name.size + 1))
        return false;
    memcpy(names->at + names->count, name.data, name.size);
    names->count += name.size;
    names->at[names->count++] = '\0';
    return true;
}

bool fp_members_add(fp_members *members, fp_text name, fp_member member) {
    if (!FP_TRY_RESERVE(members, 1) || !make_room_in_slots(members))
        return false;
    if (members->keeps_names && !keep_name(&members->names, fp_member_name(name)))
        return false;
    member.hash = fp_member_hash(name);
    members->at[members->count++] = member;
    *slot_of(members, member.hash) = (uint32_t)members->count;
    return true;
}

void fp_members_free(fp_members *members) {
    free(members->at);
    free(members->slots);
    free(members->names.at);
    *members = (fp_members){0};
}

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
