/* Deals the items of an epoch into batches, and the batches to the ranks of a training job.
 *
 * Every rank makes the same list of all batches, and takes each world_size'th. So the ranks need
 * not talk to each other. */
#ifndef FP_DATASET_BATCHES_H
#define FP_DATASET_BATCHES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The dimensions of an item's array. They are 0 where a bad row or video hides them. */
typedef struct {
    int32_t frames, width, height;
} fp_item_shape;

typedef struct {
    int64_t batch_size, rank, world_size;
    uint32_t seed, epoch;
    bool shuffles;
    /* Leaves out short batches, and those that the ranks cannot share evenly. Otherwise short
     * batches are kept, and the first ones are repeated until the ranks have as many each. */
    bool drops_last;
} fp_batching;

typedef struct {
    int64_t start, count; /* its places in the order */
    int64_t is_repeat;
} fp_batch_span;

/* Fills `order` with the numbers of the `count` items, and `batches` with the rank's batches. That
 * needs room for count / world_size + 1. An item of unknown shape gets a neighbour's. Returns the
 * number of batches, or -1 if memory has run out. */
int64_t fp_deal_batches(const fp_batching *batching, fp_item_shape *shapes, size_t count,
                        int64_t *order, fp_batch_span *batches);

#endif
