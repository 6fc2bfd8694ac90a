#include "lib/io/archive.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include "lib/util/error.h"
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
    uint32_t index = members->count ? *slot_of(members, hash) : 0;
    return index ? &members->at[index - 1] : NULL;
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

/* The first level of the cache. */

enum { BUCKETS = 1 << 16, MOST_SHARED_ARCHIVES = 1 << 19, MOST_SHARED_MEMBERS = 10 << 20 };

typedef struct {
    uint64_t hash;
    int64_t offset, size;
} shared_member;

typedef struct {
    uint64_t key;
    uint32_t first_member, member_count; /* its members are sorted by hash */
    unsigned next;                       /* the next archive in its bucket, or 0 */
} shared_archive;

/* Archives are numbered from 1, so that zeroed memory is an empty cache. */
struct fp_shared_members {
    atomic_uint archive_count, member_count;
    atomic_uint buckets[BUCKETS];
    shared_archive archives[1 + MOST_SHARED_ARCHIVES];
    shared_member members[MOST_SHARED_MEMBERS];
};

/* Under a limit on address space (ulimit -v), the decoders need that space more than this cache
 * does. */
fp_shared_members *fp_shared_members_map(void) {
    struct rlimit addresses;
    if (getrlimit(RLIMIT_AS, &addresses) || addresses.rlim_cur != RLIM_INFINITY)
        return NULL;
    void *memory = mmap(NULL, sizeof(fp_shared_members), PROT_READ | PROT_WRITE,
                        MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return memory == MAP_FAILED ? NULL : memory;
}

void fp_shared_members_unmap(fp_shared_members *shared) {
    if (shared)
        munmap(shared, sizeof *shared);
}

/* Reserves `count` elements of an array that has room for `most`. Returns the index of the first,
 * or -1 if too few are left. */
static int64_t claim(atomic_uint *used, size_t count, unsigned most) {
    unsigned first = *used;
    while (count <= most - first)
        if (atomic_compare_exchange_weak(used, &first, first + (unsigned)count))
            return first;
    return -1;
}

static int compare_hashes(const void *left, const void *right) {
    const shared_member *a = left, *b = right;
    return (a->hash > b->hash) - (a->hash < b->hash);
}

/* `key` stands for the archive and its version. Returns false if there is no room. */
static bool share(fp_shared_members *shared, uint64_t key, const fp_members *members) {
    int64_t first = claim(&shared->member_count, members->count, MOST_SHARED_MEMBERS);
    if (first < 0)
        return false;
    int64_t earlier = claim(&shared->archive_count, 1, MOST_SHARED_ARCHIVES);
    if (earlier < 0)
        return false;
    shared_member *sorted = shared->members + first;
    uint32_t count = 0;
    for (size_t i = 0; i < members->count; i++) {
        const fp_member *member = &members->at[i];
        bool is_last_of_its_name = fp_members_find(members, member->hash) == member;
        if (is_last_of_its_name)
            sorted[count++] = (shared_member){
                .hash = member->hash, .offset = member->offset, .size = member->size};
    }
    qsort(sorted, count, sizeof *sorted, compare_hashes);

    unsigned number = (unsigned)earlier + 1;
    atomic_uint *bucket = &shared->buckets[key % BUCKETS];
    shared_archive *added = &shared->archives[number];
    *added = (shared_archive){.key = key, .first_member = (uint32_t)first, .member_count = count};
    do
        added->next = *bucket;
    while (!atomic_compare_exchange_weak(bucket, &added->next, number));
    return true;
}

static const shared_archive *find_shared_archive(const fp_shared_members *shared, uint64_t key) {
    unsigned number = shared->buckets[key % BUCKETS];
    while (number && shared->archives[number].key != key)
        number = shared->archives[number].next;
    return number ? &shared->archives[number] : NULL;
}

static bool find_shared_member(const fp_shared_members *shared, const shared_archive *archive,
                               fp_member *member) {
    const shared_member *found =
        bsearch(&(shared_member){.hash = member->hash}, shared->members + archive->first_member,
                archive->member_count, sizeof *found, compare_hashes);
    if (!found)
        return false;
    member->offset = found->offset;
    member->size = found->size;
    return true;
}

/* The second level of the cache: a list of archives, the most recently used first. */

/* About 25 MiB. Each archive counts as some more members, for its own overhead. */
enum { MOST_CACHED_MEMBERS = 500000, MEMBERS_FOR_OVERHEAD = 64 };

struct fp_member_cache {
    fp_member_cache *next;
    uint64_t key;
    fp_members members;
    bool is_complete; /* all of the archive's headers were read */
    fp_error fault;   /* otherwise, why not */
};

void fp_member_cache_free(fp_member_cache *cache) {
    while (cache) {
        fp_member_cache *next = cache->next;
        fp_members_free(&cache->members);
        free(cache);
        cache = next;
    }
}

/* Drops the least recently used archives that exceed the limit, but never the first. */
static void trim_cache(fp_member_cache *first) {
    fp_member_cache *last = first;
    for (size_t members = 0; last->next; last = last->next) {
        members += last->members.count + MEMBERS_FOR_OVERHEAD;
        if (members >= MOST_CACHED_MEMBERS)
            break;
    }
    fp_member_cache_free(last->next);
    last->next = NULL;
}

static void drop_first(fp_member_cache **cache) {
    fp_member_cache *first = *cache;
    *cache = first->next;
    first->next = NULL;
    fp_member_cache_free(first);
}

/* Returns false if the cache has no such archive. */
static bool move_to_front(fp_member_cache **cache, uint64_t key) {
    fp_member_cache **link = cache;
    while (*link && (*link)->key != key)
        link = &(*link)->next;
    fp_member_cache *entry = *link;
    if (!entry)
        return false;
    *link = entry->next;
    entry->next = *cache;
    *cache = entry;
    return true;
}

/* Damage is remembered, but a read that failed or was cancelled may succeed the next time. */
static bool is_worth_reading_again(const fp_member_cache *entry) {
    fp_cause cause = entry->fault.cause;
    return !entry->is_complete && (cause == FP_UNREADABLE || cause == FP_CANCELLED);
}

/* Makes the archive's table the first in the cache. Returns false if memory has run out. */
static bool load_members(fp_member_cache **cache, uint64_t key, fp_archive archive) {
    if (move_to_front(cache, key)) {
        if (!is_worth_reading_again(*cache))
            return true;
        drop_first(cache);
    }
    fp_member_cache *entry = calloc(1, sizeof *entry);
    if (!entry)
        return false;
    entry->key = key;
    entry->next = *cache;
    *cache = entry;
    archive.source->failure = 0;
    entry->is_complete =
        archive.format->read_members(archive.source, &entry->members, &entry->fault);
    trim_cache(entry);
    return true;
}

static bool fail_as_absent(const fp_archive_format *format, fp_error *error) {
    return fp_fail(error, FP_NOT_FOUND, "the %s has no such member", format->extension);
}

static bool find_cached_member(const fp_member_cache *entry, const fp_archive_format *format,
                               fp_member *member, fp_error *error) {
    const fp_member *found = fp_members_find(&entry->members, member->hash);
    if (found && entry->fault.cause != FP_CANCELLED) {
        *member = *found;
        return true;
    }
    if (entry->is_complete)
        return fail_as_absent(format, error);
    *error = entry->fault;
    return false;
}

bool fp_find_member(fp_shared_members *shared, fp_member_cache **cache, fp_archive archive,
                    fp_member *member, fp_error *error) {
    uint64_t key =
        XXH3_64bits_withSeed(archive.path, strlen(archive.path), archive.source->version);
    const shared_archive *known = shared ? find_shared_archive(shared, key) : NULL;
    if (known)
        return find_shared_member(shared, known, member) || fail_as_absent(archive.format, error);

    if (!load_members(cache, key, archive))
        return fp_out_of_memory(error);
    bool ok = find_cached_member(*cache, archive.format, member, error);
    if (shared && (*cache)->is_complete && share(shared, key, &(*cache)->members))
        drop_first(cache);
    return ok;
}
