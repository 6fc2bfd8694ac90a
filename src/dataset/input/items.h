/* How far through its inputs a job is. */
#ifndef FP_DATASET_INPUT_ITEMS_H
#define FP_DATASET_INPUT_ITEMS_H

#include <stdint.h>

#include "table/inputs.h"
#include "table/item.h"
#include "text/buffer.h"

/* How far through the inputs of all shards, and a rolling hash of those passed. */
typedef struct {
    int64_t count;
    uint64_t hash;
} fp_position;

typedef struct {
    int64_t own;      /* the inputs of this shard; -1 until they are counted */
    fp_position list; /* the end of the inputs, where a list file alone decides them; else zero */
} fp_total;

/* Items laid end to end in a buffer, the way they go from the feeder to a worker. */

typedef struct {
    fp_position position; /* just after this item */
    int64_t line;
    fp_listed listed;
    uint64_t float32_columns;
    uint32_t text_size;
    uint8_t kind, cause;
    bool is_in_group;
} fp_wire_header;

static inline void fp_wire_put(fp_buffer *wire, const fp_item *item, fp_position position) {
    fp_wire_header header = {.position = position,
                             .line = item->line,
                             .listed = item->listed,
                             .float32_columns = item->float32_columns,
                             .text_size = (uint32_t)item->text.size,
                             .kind = (uint8_t)item->kind,
                             .cause = (uint8_t)item->cause,
                             .is_in_group = item->is_in_group};
    fp_put(wire, &header, sizeof header);
    fp_put_text(wire, item->text);
}

/* Reads the item at `offset`, and returns where the next one starts. */
static inline size_t fp_wire_get(const fp_buffer *wire, size_t offset, fp_item *item,
                                 fp_position *position) {
    fp_wire_header header;
    memcpy(&header, wire->data + offset, sizeof header);
    offset += sizeof header;
    *item = (fp_item){.text = {wire->data + offset, header.text_size},
                      .line = header.line,
                      .listed = header.listed,
                      .float32_columns = header.float32_columns,
                      .kind = (fp_item_kind)header.kind,
                      .cause = (fp_cause)header.cause,
                      .is_in_group = header.is_in_group};
    *position = header.position;
    return offset + header.text_size;
}

/* Whether there is an item at `offset`, and in a group with the one before. */
static inline bool fp_wire_continues_group(const fp_buffer *wire, size_t offset) {
    return offset < wire->size && wire->data[offset + offsetof(fp_wire_header, is_in_group)];
}

/* Another core wrote the items, and where each starts depends on the one before. */
static inline size_t fp_wire_skip(const fp_buffer *wire, size_t offset) {
    enum { PREFETCHED_BYTES = 2048 };
    __builtin_prefetch(wire->data + FP_MIN(offset + PREFETCHED_BYTES, wire->size));
    uint32_t text_size;
    memcpy(&text_size, wire->data + offset + offsetof(fp_wire_header, text_size), sizeof text_size);
    return offset + sizeof(fp_wire_header) + text_size;
}

#endif
