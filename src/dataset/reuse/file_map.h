/* Values under keys, more of them than memory holds. They lie in an unlinked file in TMPDIR, and
 * memory has 11 to 22 bytes a key, which processes that are forked later share. */
#ifndef FP_DATASET_REUSE_FILE_MAP_H
#define FP_DATASET_REUSE_FILE_MAP_H

#include "lib/util/error.h"
#include "text/buffer.h"

typedef struct fp_file_map_slot fp_file_map_slot;

/* A zeroed one is empty, and may be searched and freed. */
typedef struct {
    fp_file_map_slot *slots;
    size_t slot_count, used_slots;
    int descriptor; /* once it is open */
    uint64_t written_bytes;
    fp_buffer unwritten;
} fp_file_map;

bool fp_file_map_open(fp_file_map *map, fp_error *error);

/* A later value replaces an earlier one. */
bool fp_file_map_put(fp_file_map *map, fp_text key, fp_text value, fp_error *error);

/* Comes between the last put and the first get. */
bool fp_file_map_flush(fp_file_map *map, fp_error *error);

/* The value lives in `memory`, and its data is NULL where the key has none. */
bool fp_file_map_get(const fp_file_map *map, fp_text key, fp_buffer *memory, fp_text *value,
                     fp_error *error);

void fp_file_map_free(fp_file_map *map);

#endif
