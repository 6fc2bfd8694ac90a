/* Items stored end to end in a buffer, each as a header and its text. Items travel in this form
 * from the feeder to a worker, and a Python dataset keeps its rows in it. It is never saved. */
#ifndef FP_DATASET_INPUT_ITEMS_H
#define FP_DATASET_INPUT_ITEMS_H

#include "table/row.h"
#include "text/buffer.h"

/* A place in the series of all inputs, those of other shards included. A resumed run compares
 * positions to learn whether its inputs are still the same. */
typedef struct {
    int64_t count; /* of the items before this place */
    uint64_t hash; /* a rolling hash of those items */
} fp_position;

/* An item is stored as this header, its extras if it has any, and its text. */
typedef struct {
    fp_position position; /* just after this item */
    int64_t line;
    uint32_t size; /* of all three parts */
    uint8_t kind, cause;
    bool is_in_group, has_extras;
} fp_item_header;

/* Only items from archives, buckets and Parquet files have these. Leaving them out of the others
 * lets a batch hold more rows. */
typedef struct {
    fp_listing_hint listed;
    uint64_t float32_columns;
} fp_item_extras;

static inline void fp_items_append(fp_buffer *items, const fp_item *item, fp_position position) {
    fp_item_extras extras = {.listed = item->listed, .float32_columns = item->float32_columns};
    bool has_extras = extras.listed.offset || extras.listed.size || extras.listed.label_hash ||
                      extras.listed.version || extras.float32_columns;
    size_t text_start = sizeof(fp_item_header) + (has_extras ? sizeof extras : 0);
    fp_item_header header = {.position = position,
                             .line = item->line,
                             .size = (uint32_t)(text_start + item->text.size),
                             .kind = (uint8_t)item->kind,
                             .cause = (uint8_t)item->cause,
                             .is_in_group = item->is_in_group,
                             .has_extras = has_extras};
    char *out = fp_buffer_room(items, header.size);
    items->size += header.size;
    memcpy(out, &header, sizeof header);
    if (has_extras)
        memcpy(out + sizeof header, &extras, sizeof extras);
    if (item->text.size)
        memcpy(out + text_start, item->text.data, item->text.size);
}

/* Reads the item at `offset`, and returns the offset of the next. Its text points into `items`. */
static inline size_t fp_items_read(const fp_buffer *items, size_t offset, fp_item *item,
                                   fp_position *position) {
    const char *start = items->data + offset;
    fp_item_header header;
    fp_item_extras extras = {0};
    memcpy(&header, start, sizeof header);
    const char *text = start + sizeof header;
    if (header.has_extras) {
        memcpy(&extras, text, sizeof extras);
        text += sizeof extras;
    }
    *item = (fp_item){.text = fp_text_between(text, start + header.size),
                      .line = header.line,
                      .listed = extras.listed,
                      .float32_columns = extras.float32_columns,
                      .kind = (fp_item_kind)header.kind,
                      .cause = (fp_cause)header.cause,
                      .is_in_group = header.is_in_group};
    *position = header.position;
    return offset + header.size;
}

/* Returns the offset of the item after the one at `offset`. */
static inline size_t fp_items_skip(const fp_buffer *items, size_t offset) {
    /* Another core wrote the items, and each offset depends on the last, so without a prefetch
     * every step would wait for memory. */
    enum { PREFETCHED_BYTES = 2048 };
    __builtin_prefetch(items->data + FP_MIN(offset + PREFETCHED_BYTES, items->size));
    uint32_t size;
    memcpy(&size, items->data + offset + offsetof(fp_item_header, size), sizeof size);
    return offset + size;
}

/* Whether there is an item at `offset` that is in one group with the item before it. */
static inline bool fp_items_continue_group(const fp_buffer *items, size_t offset) {
    return offset < items->size && items->data[offset + offsetof(fp_item_header, is_in_group)];
}

#endif
