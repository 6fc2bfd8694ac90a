/* Keeps the batches in input order, from the feeder until they are written.
 *
 * Items arrive in the inbox, and are cut into a batch when a worker asks for one. Batches finish in
 * any order, but leave only from the front. A batch that is split or retried keeps its place. Once
 * the batches hold 16 MiB, only the first may start, so a slow file cannot make memory grow. */
#ifndef FP_JOB_POOL_QUEUE_H
#define FP_JOB_POOL_QUEUE_H

#include "job/pool/batch.h"

/* Start with a zeroed one. */
typedef struct {
    fp_batch *first, *last;
    size_t waiting_count;   /* of batches that must be run again */
    size_t memory_bytes;    /* of all batches from `first` to `last` */
    int64_t finished_count; /* of batches, since the start */
    fp_batch *spare;        /* written batches, whose memory is used again */
    size_t spare_count;
    fp_buffer inbox; /* from `inbox_start` on: the items that are in no batch yet */
    size_t inbox_start;
} fp_queue;

/* Returns the buffer to append new items to, or NULL while it has enough. */
fp_buffer *fp_queue_inbox(fp_queue *queue);

static inline size_t fp_queue_unbatched_bytes(const fp_queue *queue) {
    return queue->inbox.size - queue->inbox_start;
}

typedef struct {
    size_t items, bytes; /* a batch exceeds these only to complete its last item or group */
    size_t idle_workers; /* once the input has ended: they share the rest of the last group */
} fp_batch_limits;

/* Returns the next batch to run, marked as running. NULL if there is none, or if too much finished
 * work waits behind the first batch. */
fp_batch *fp_queue_next(fp_queue *queue, fp_batch_limits limits);

/* Marks a batch as finished. Any items that its results do not cover become a waiting batch. */
void fp_queue_finish(fp_queue *queue, fp_batch *batch);

/* Makes a running batch wait again. */
void fp_queue_retry(fp_queue *queue, fp_batch *batch);

/* Returns a running batch with only the item at `index` of a running batch. The items before and
 * after it become waiting batches. */
fp_batch *fp_queue_isolate(fp_queue *queue, fp_batch *batch, size_t index);

void fp_queue_drop_first(fp_queue *queue);
void fp_queue_free(fp_queue *queue);

#endif
