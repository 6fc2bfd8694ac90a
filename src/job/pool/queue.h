/* The batches between the feeder and the output, in input order. */
#ifndef FP_JOB_POOL_QUEUE_H
#define FP_JOB_POOL_QUEUE_H

#include "job/pool/batch.h"
#include "text/buffer.h"

/* Start with a zeroed one. */
typedef struct {
    fp_batch *first, *last, *spare;
    size_t waiting, spares, weight;
    int64_t finishes;
    fp_buffer inbox; /* items not yet in a batch, from `inbox_start` on */
    size_t inbox_start;
} fp_queue;

/* Where the feeder may add items; NULL while enough are at hand. */
fp_buffer *fp_queue_inbox(fp_queue *queue);

static inline size_t fp_queue_unbatched_bytes(const fp_queue *queue) {
    return queue->inbox.size - queue->inbox_start;
}

typedef struct {
    size_t items, bytes; /* a batch goes past these only to end its last item, or group */
    size_t sharers; /* once the input has ended: idle workers, which share the rest of a group */
} fp_batch_limits;

/* The next batch to run. NULL where there is none, or too much finished work waits behind the first
 * batch. */
fp_batch *fp_queue_next(fp_queue *queue, fp_batch_limits limits);

/* For a batch with results. The items that they do not cover wait again. */
void fp_queue_finish(fp_queue *queue, fp_batch *batch);

/* Makes a running batch wait again. */
void fp_queue_retry(fp_queue *queue, fp_batch *batch);

/* Gives one item of a running batch a running batch of its own. The others wait again. */
fp_batch *fp_queue_isolate(fp_queue *queue, fp_batch *batch, size_t place);

void fp_queue_drop_first(fp_queue *queue);
void fp_queue_free(fp_queue *queue);

#endif
