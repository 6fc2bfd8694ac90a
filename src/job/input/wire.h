/* Items laid end to end in a buffer, the way they go from the feeder to a worker. */
#ifndef FP_JOB_INPUT_WIRE_H
#define FP_JOB_INPUT_WIRE_H

#include "table/inputs.h"

/* How far through the inputs of all shards, and a rolling hash of those passed. */
typedef struct {
    int64_t count;
    uint64_t hash;
} fp_position;

typedef struct {
    fp_position position; /* just after this item */
    int64_t line, member_offset, member_size;
    uint32_t text_size;
    uint16_t kind, cause;
} fp_wire_header;

static inline void fp_wire_put(fp_buffer *wire, const fp_item *item, fp_position position) {
    fp_wire_header header = {position,
                             item->line,
                             item->member_offset,
                             item->member_size,
                             (uint32_t)item->text.size,
                             (uint16_t)item->kind,
                             (uint16_t)item->cause};
    fp_put(wire, &header, sizeof header);
    fp_put_text(wire, item->text);
}

/* Reads the item at `offset`, and returns where the next one starts. */
static inline size_t fp_wire_get(const fp_buffer *wire, size_t offset, fp_item *item,
                                 fp_position *position) {
    fp_wire_header header;
    memcpy(&header, wire->data + offset, sizeof header);
    offset += sizeof header;
    *item = (fp_item){{wire->data + offset, header.text_size},
                      header.line,
                      header.member_offset,
                      header.member_size,
                      (fp_item_kind)header.kind,
                      (fp_cause)header.cause};
    *position = header.position;
    return offset + header.text_size;
}

static inline size_t fp_wire_skip(const fp_buffer *wire, size_t offset) {
    uint32_t text_size;
    memcpy(&text_size, wire->data + offset + offsetof(fp_wire_header, text_size), sizeof text_size);
    return offset + sizeof(fp_wire_header) + text_size;
}

#endif
