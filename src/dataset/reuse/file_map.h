/* A hash map that can hold more than fits in memory. Keys and values are appended to an unlinked
 * file in TMPDIR. Only the hash table is in memory, at 11 to 22 bytes a key, and processes that are
 * forked later share it. */
#ifndef FP_DATASET_REUSE_FILE_MAP_H
#define FP_DATASET_REUSE_FILE_MAP_H

#include "lib/util/error.h"
#include "text/buffer.h"

typedef struct fp_file_map_slot fp_file_map_slot;

/* A zeroed one is empty, and may be searched and freed. */
typedef struct {
    fp_file_map_slot *slots;
    size_t slot_count, used_slots;
    int descriptor; /* of the file, once the map is open */
    uint64_t written_bytes;
    fp_buffer unwritten;
} fp_file_map;

/* Comes before the first put. It does nothing to a map that is open. */
bool fp_file_map_open(fp_file_map *map, fp_error *error);

/* Replaces any earlier value of the key. */
bool fp_file_map_put(fp_file_map *map, fp_text key, fp_text value, fp_error *error);

/* Must be called between a put and the next get. */
bool fp_file_map_flush(fp_file_map *map, fp_error *error);

/* Reads the key's value into `memory`. If the map lacks the key, `value->data` is NULL. */
bool fp_file_map_get(const fp_file_map *map, fp_text key, fp_buffer *memory, fp_text *value,
                     fp_error *error);

void fp_file_map_free(fp_file_map *map);

#endif
