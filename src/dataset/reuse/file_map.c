#include "dataset/reuse/file_map.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "lib/io/file.h"
#include "lib/util/hash.h"
#include "text/buffer.h"
#include "text/files.h"

/* An entry's place is its offset in the file divided by UNIT, so 32 bits reach 64 GiB. The file
 * starts with padding, so that place 0 can mean no entry. */
enum { UNIT = 16, FIRST_SLOTS = 1024, WRITE_SIZE = 256 << 10, USUAL_ENTRY_SIZE = 512 };

/* Points to the latest entry whose key has this hash. That entry points to the one before it. */
struct fp_file_map_slot {
    uint32_t hash, place;
};

/* In the file, the key and the value follow this head. */
typedef struct {
    uint32_t earlier_place; /* of an entry with the same hash, or 0 */
    uint32_t key_size, value_size;
} entry_head;

static bool fail_on_file(const char *verb, fp_error *error) {
    return fp_fatal(error, "cannot %s a temporary file in %s: %s; TMPDIR names another folder",
                    verb, fp_temporary_folder(), strerror(errno));
}

static uint32_t hash_of(fp_text key) {
    return (uint32_t)XXH3_64bits(key.data, key.size);
}

/* The slot that holds the hash, or the empty one where it would go. */
static fp_file_map_slot *slot_of(const fp_file_map *map, uint32_t hash) {
    size_t mask = map->slot_count - 1, at = hash & mask;
    while (map->slots[at].place && map->slots[at].hash != hash)
        at = (at + 1) & mask;
    return &map->slots[at];
}

static void resize(fp_file_map *map, size_t slot_count) {
    fp_file_map_slot *previous = map->slots;
    size_t previous_count = map->slot_count;
    map->slots = fp_allocate(slot_count, sizeof *map->slots);
    map->slot_count = slot_count;
    for (size_t i = 0; i < previous_count; i++)
        if (previous[i].place)
            *slot_of(map, previous[i].hash) = previous[i];
    free(previous);
}

static void pad(fp_buffer *out, size_t size) {
    static const char zeros[UNIT];
    fp_put(out, zeros, size);
}

bool fp_file_map_open(fp_file_map *map, fp_error *error) {
    if (map->slots)
        return true;
    int descriptor = fp_open_temporary_file();
    if (descriptor < 0)
        return fail_on_file("write", error);
    map->descriptor = descriptor;
    resize(map, FIRST_SLOTS);
    pad(&map->unwritten, UNIT);
    return true;
}

bool fp_file_map_flush(fp_file_map *map, fp_error *error) {
    if (!fp_write_all(map->descriptor, map->unwritten.data, map->unwritten.size))
        return fail_on_file("write", error);
    map->written_bytes += map->unwritten.size;
    map->unwritten.size = 0;
    return true;
}

bool fp_file_map_put(fp_file_map *map, fp_text key, fp_text value, fp_error *error) {
    fp_buffer *out = &map->unwritten;
    uint64_t place = (map->written_bytes + out->size) / UNIT;
    if (place > UINT32_MAX)
        return fp_fatal(error, "its temporary file would be past the limit of 64 GiB");
    if (map->used_slots >= map->slot_count / 4 * 3)
        resize(map, 2 * map->slot_count);

    uint32_t hash = hash_of(key);
    fp_file_map_slot *slot = slot_of(map, hash);
    entry_head head = {.earlier_place = slot->place,
                       .key_size = (uint32_t)key.size,
                       .value_size = (uint32_t)value.size};
    map->used_slots += !slot->place;
    *slot = (fp_file_map_slot){.hash = hash, .place = (uint32_t)place};
    fp_put(out, &head, sizeof head);
    fp_put_text(out, key);
    fp_put_text(out, value);
    pad(out, (UNIT - out->size % UNIT) % UNIT);
    if (out->size < WRITE_SIZE)
        return true;
    return fp_file_map_flush(map, error);
}

/* Adds to `memory` until it holds the `size` bytes that start at `offset`. */
static bool read_up_to(const fp_file_map *map, uint64_t offset, size_t size, fp_buffer *memory) {
    while (memory->size < size) {
        size_t missing = size - memory->size;
        ssize_t got = pread(map->descriptor, fp_buffer_room(memory, missing), missing,
                            (off_t)(offset + memory->size));
        if (got > 0)
            memory->size += (size_t)got;
        else if (!got || errno != EINTR)
            return false;
    }
    return true;
}

/* Most entries take one read, of the usual size. */
static bool read_entry(const fp_file_map *map, uint32_t place, fp_buffer *memory,
                       entry_head *head) {
    uint64_t offset = (uint64_t)place * UNIT;
    memory->size = 0;
    if (!read_up_to(map, offset, FP_MIN(map->written_bytes - offset, USUAL_ENTRY_SIZE), memory))
        return false;
    memcpy(head, fp_buffer_string(memory), sizeof *head);
    return read_up_to(map, offset, sizeof *head + head->key_size + head->value_size, memory);
}

bool fp_file_map_get(const fp_file_map *map, fp_text key, fp_buffer *memory, fp_text *value,
                     fp_error *error) {
    *value = (fp_text){0};
    uint32_t place = map->slots ? slot_of(map, hash_of(key))->place : 0;
    while (place) {
        entry_head head;
        if (!read_entry(map, place, memory, &head))
            return fail_on_file("read", error);
        const char *held_key = memory->data + sizeof head;
        if (fp_text_equal(key, (fp_text){held_key, head.key_size})) {
            *value = (fp_text){held_key + head.key_size, head.value_size};
            break;
        }
        place = head.earlier_place;
    }
    return true;
}

void fp_file_map_free(fp_file_map *map) {
    if (map->slots)
        close(map->descriptor);
    free(map->slots);
    fp_buffer_free(&map->unwritten);
}
