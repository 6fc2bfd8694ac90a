#include "dataset/batches.h"

#include <stdlib.h>
#include <string.h>

#include "lib/sampler/rng.h"
#include "lib/util/array.h"

/* An item, or a batch by its first item. */
typedef struct {
    fp_item_shape shape;
    int32_t count;  /* of a batch */
    int64_t turn;   /* its place after the shuffle */
    int64_t number; /* of the item, or the batch's start in the order */
} entry;

static void complete_shapes(fp_item_shape *shapes, size_t count) {
    size_t known = 0;
    while (known + 1 < count && !shapes[known].width)
        known++;
    for (size_t i = 0; i < count; i++) {
        if (shapes[i].width)
            known = i;
        shapes[i].frames = shapes[i].frames ? shapes[i].frames : shapes[known].frames;
        shapes[i].width = shapes[known].width;
        shapes[i].height = shapes[known].height;
    }
}

static int compare_turns(const void *first, const void *second) {
    const entry *a = first, *b = second;
    return (a->turn > b->turn) - (a->turn < b->turn);
}

static int compare_shapes(const entry *a, const entry *b) {
    return memcmp(&a->shape, &b->shape, sizeof a->shape);
}

static int compare_shapes_and_turns(const void *first, const void *second) {
    int order = compare_shapes(first, second);
    return order ? order : compare_turns(first, second);
}

static void shuffle(entry *entries, size_t count, fp_rng *rng) {
    for (size_t left = count; left > 1; left--) {
        entry *other = &entries[fp_rng_below(rng, (int64_t)left)];
        entry last = entries[left - 1];
        entries[left - 1] = *other;
        *other = last;
    }
}

/* Replaces items that are sorted by shape with their batches, and returns how many those are. */
static size_t cut_into_batches(const fp_batching *batching, entry *entries, size_t count) {
    size_t batch_count = 0;
    for (size_t start = 0; start < count;) {
        entry batch = entries[start];
        batch.number = (int64_t)start;
        while (batch.count < batching->batch_size && start < count &&
               !compare_shapes(&batch, &entries[start])) {
            batch.count++;
            start++;
        }
        if (batch.count == batching->batch_size || !batching->drops_last)
            entries[batch_count++] = batch;
    }
    return batch_count;
}

static int64_t take_share(const fp_batching *batching, const entry *all, int64_t count,
                          fp_batch_span *own) {
    if (!count)
        return 0;
    int64_t world = batching->world_size;
    int64_t share = batching->drops_last ? count / world : (count + world - 1) / world;
    for (int64_t i = 0; i < share; i++) {
        int64_t place = i * world + batching->rank;
        const entry *batch = &all[place % count];
        own[i] = (fp_batch_span){
            .start = batch->number, .count = batch->count, .is_repeat = place >= count};
    }
    return share;
}

int64_t fp_deal_batches(const fp_batching *batching, fp_item_shape *shapes, size_t count,
                        int64_t *order, fp_batch_span *batches) {
    entry *entries = calloc(FP_MAX(count, 1), sizeof *entries);
    if (!entries)
        return -1;
    fp_rng rng;
    fp_rng_seed_for(&rng, batching->seed, batching->epoch, "batches", 0);
    complete_shapes(shapes, count);
    for (size_t i = 0; i < count; i++)
        entries[i] = (entry){.shape = shapes[i], .number = (int64_t)i};
    if (batching->shuffles)
        shuffle(entries, count, &rng);
    for (size_t i = 0; i < count; i++)
        entries[i].turn = (int64_t)i;
    qsort(entries, count, sizeof *entries, compare_shapes_and_turns);
    for (size_t i = 0; i < count; i++)
        order[i] = entries[i].number;

    size_t batch_count = cut_into_batches(batching, entries, count);
    if (batching->shuffles)
        shuffle(entries, batch_count, &rng);
    else
        qsort(entries, batch_count, sizeof *entries, compare_turns);
    int64_t share = take_share(batching, entries, (int64_t)batch_count, batches);
    free(entries);
    return share;
}
