#include "lib/io/frame_folder.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#include "lib/io/paths.h"
#include "lib/util/error.h"
#include "lib/util/hash.h"
#include "lib/util/text.h"

bool fp_is_frame_name(fp_text name) {
    return !fp_text_starts(name, ".") &&
           fp_text_find_word(FP_IMAGE_EXTENSIONS, ',', fp_path_extension(name)) >= 0;
}

typedef struct {
    fp_frame_folder *folder;
    bool lacks_memory;
} listing;

static void keep_name(void *context, const char *name, fp_entry_type type) {
    listing *found = context;
    fp_byte_array *names = &found->folder->names;
    size_t size = strlen(name) + 1;
    if (type == FP_ENTRY_FOLDER || size > PATH_MAX || !fp_is_frame_name(fp_text_of(name)))
        return;
    if (!FP_TRY_RESERVE(names, size) ||
        !fp_ints_try_add(&found->folder->starts, (int64_t)names->count)) {
        found->lacks_memory = true;
        return;
    }
    memcpy(names->at + names->count, name, size);
    names->count += size;
}

/* Moves *name past its leading digits, and returns them without leading zeros. */
static fp_text take_number(const char **name) {
    const char *start = *name + strspn(*name, "0");
    *name = start + strspn(start, "0123456789");
    return fp_text_between(start, *name);
}

/* Like strcmp, but compares runs of digits as numbers. */
static int compare_naturally(const char *a, const char *b) {
    while (*a && *b) {
        if (fp_is_digit(*a) && fp_is_digit(*b)) {
            fp_text first = take_number(&a), second = take_number(&b);
            if (first.size != second.size)
                return first.size < second.size ? -1 : 1;
            int order = memcmp(first.data, second.data, first.size);
            if (order)
                return order;
        } else if (*a != *b) {
            break;
        } else {
            a++;
            b++;
        }
    }
    return (uint8_t)*a - (uint8_t)*b;
}

static int compare_names(const void *left, const void *right, void *names) {
    const char *a = (char *)names + *(const int64_t *)left;
    const char *b = (char *)names + *(const int64_t *)right;
    int order = compare_naturally(a, b);
    return order ? order : strcmp(a, b);
}

static const char *path_of_frame(fp_frame_folder *folder, int64_t frame) {
    const char *name = fp_frame_name(folder, frame);
    memcpy(folder->path.at + folder->path_size, name, strlen(name) + 1);
    return (const char *)folder->path.at;
}

static bool list_frames(fp_frame_folder *folder, const char *path, fp_error *error) {
    listing found = {.folder = folder};
    folder->path_size = strlen(path) + 1;
    if (!FP_TRY_RESERVE(&folder->path, folder->path_size + PATH_MAX))
        return fp_out_of_memory(error);
    *stpcpy((char *)folder->path.at, path) = '/';
    int failure = fp_storage_of((fp_access){0}, path)->list(path, keep_name, &found);
    if (failure)
        return fp_fail(error, fp_cause_of_errno(failure), "%s", strerror(failure));
    if (found.lacks_memory)
        return fp_out_of_memory(error);
    if (!folder->starts.count)
        return fp_fail(error, FP_NOT_VIDEO, "a folder without images (" FP_IMAGE_EXTENSIONS ")");
    qsort_r(folder->starts.at, folder->starts.count, sizeof *folder->starts.at, compare_names,
            folder->names.at);
    return true;
}

/* Adds an image's size and version to the source's. An empty or missing image is an error, because
 * skipping it would shift the numbers of all later frames. */
static bool add_frame(fp_source *source, fp_frame_folder *folder, int64_t frame, fp_error *error) {
    const char *path = path_of_frame(folder, frame), *name = fp_frame_name(folder, frame);
    fp_path_status status;
    int failure = fp_stat_path((fp_access){0}, path, &status);
    if (failure)
        return fp_fail(error, fp_cause_of_errno(failure), "%s: %s", name, strerror(failure));
    if (status.is_folder || !status.size)
        return fp_fail(error, FP_CORRUPT, "%s is %s", name,
                       status.is_folder ? "a folder" : "empty");
    const int64_t numbers[] = {(int64_t)source->version, (int64_t)status.version,
                               (int64_t)XXH3_64bits(name, strlen(name))};
    source->version = fp_version_from(numbers, FP_COUNT(numbers));
    source->size += status.size;
    source->identity.device = status.identity.device;
    return true;
}

static int64_t read_nothing(const fp_source *source, int64_t position, void *data, size_t size) {
    return -EISDIR;
}

static void close_folder(fp_source *source) {
    fp_frame_folder *folder = source->handle;
    free(folder->path.at);
    free(folder->names.at);
    fp_ints_free(&folder->starts);
    free(folder);
}

static void label_folder(const fp_source *source, fp_version_label *label) {
    snprintf(label->text, sizeof label->text, "%" PRId64 "#%016" PRIx64, source->size,
             source->version);
}

static const fp_storage storage = {
    .read_at = read_nothing, .close = close_folder, .label = label_folder};

bool fp_frame_folder_open(fp_source *source, const char *path, fp_ratio rate, fp_error *error) {
    fp_frame_folder *folder = calloc(1, sizeof *folder);
    if (!folder)
        return fp_out_of_memory(error);
    folder->rate = rate;
    const int64_t numbers[] = {rate.num, rate.den};
    *source = (fp_source){.storage = &storage,
                          .version = fp_version_from(numbers, FP_COUNT(numbers)),
                          .heartbeat = source->heartbeat,
                          .handle = folder};
    bool ok = list_frames(folder, path, error);
    for (size_t frame = 0; ok && frame < folder->starts.count; frame++) {
        ok = add_frame(source, folder, (int64_t)frame, error);
        fp_source_beat(source);
    }
    if (!ok)
        fp_source_close(source);
    return ok;
}

/* For a source whose listing the cache owns, so closing it frees nothing. */
static const fp_storage cached_storage = {.read_at = read_nothing, .label = label_folder};

enum { CACHE_SLOTS = 1 << 14, MOST_CACHED_BYTES = 32 << 20 };

typedef struct {
    uint64_t key;
    fp_source source;
} cached_folder;

/* A hash table, which is emptied when it is full. */
struct fp_folder_cache {
    cached_folder *slots[CACHE_SLOTS];
    size_t count, bytes;
};

static void empty_cache(fp_folder_cache *cache) {
    for (size_t i = 0; i < CACHE_SLOTS; i++) {
        if (cache->slots[i])
            fp_source_close(&cache->slots[i]->source);
        free(cache->slots[i]);
    }
    memset(cache, 0, sizeof *cache);
}

static cached_folder **slot_of(fp_folder_cache *cache, uint64_t key) {
    size_t slot = key % CACHE_SLOTS;
    while (cache->slots[slot] && cache->slots[slot]->key != key)
        slot = (slot + 1) % CACHE_SLOTS;
    return &cache->slots[slot];
}

static bool add_to_cache(fp_folder_cache *cache, uint64_t key, fp_heartbeat heartbeat,
                         const char *path, fp_ratio rate, fp_error *error) {
    if (cache->count == CACHE_SLOTS / 2 || cache->bytes > MOST_CACHED_BYTES)
        empty_cache(cache);
    cached_folder *added = calloc(1, sizeof *added);
    if (!added)
        return fp_out_of_memory(error);
    *added = (cached_folder){.key = key, .source.heartbeat = heartbeat};
    if (!fp_frame_folder_open(&added->source, path, rate, error)) {
        free(added);
        return false;
    }
    const fp_frame_folder *folder = added->source.handle;
    *slot_of(cache, key) = added;
    cache->count++;
    cache->bytes += folder->path.capacity + folder->names.capacity +
                    folder->starts.capacity * sizeof *folder->starts.at;
    return true;
}

bool fp_frame_folder_reopen(fp_folder_cache **cache, fp_source *source, const char *path,
                            uint64_t version, fp_ratio rate, fp_error *error) {
    const int64_t numbers[] = {(int64_t)version, rate.num, rate.den};
    uint64_t key =
        XXH3_64bits_withSeed(path, strlen(path), fp_version_from(numbers, FP_COUNT(numbers)));
    fp_heartbeat heartbeat = source->heartbeat;
    if (!*cache)
        *cache = calloc(1, sizeof **cache);
    if (!*cache)
        return fp_out_of_memory(error);
    if (!*slot_of(*cache, key) && !add_to_cache(*cache, key, heartbeat, path, rate, error))
        return false;
    *source = (*slot_of(*cache, key))->source;
    source->storage = &cached_storage;
    source->heartbeat = heartbeat;
    source->failure = 0;
    return true;
}

void fp_folder_cache_free(fp_folder_cache *cache) {
    if (cache)
        empty_cache(cache);
    free(cache);
}

fp_frame_folder *fp_frame_folder_of(const fp_source *source) {
    bool is_folder = source->storage == &storage || source->storage == &cached_storage;
    return is_folder ? source->handle : NULL;
}

bool fp_frame_open(fp_frame_folder *folder, int64_t frame, fp_source *image, fp_error *error) {
    const char *path = path_of_frame(folder, frame);
    return fp_open_path((fp_access){0}, path, image, error);
}
