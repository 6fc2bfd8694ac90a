#include "job/pool/queue.h"

#include <stdlib.h>

enum { WINDOW_BYTES = 16 << 20, INBOX_BYTES = 128 << 10, MOST_SPARES = 4, LARGEST_SPARE = 2 << 20 };

static void weigh(fp_queue *queue, fp_batch *batch) {
    queue->weight -= batch->weight;
    batch->weight = sizeof *batch + batch->items.capacity;
    for (int part = 0; part < FP_PART_COUNT; part++)
        batch->weight += batch->results.parts[part].capacity;
    queue->weight += batch->weight;
}

/* A waiting batch with a copy of the items, after `previous`. */
static fp_batch *insert(fp_queue *queue, fp_batch *previous, fp_text items, size_t count) {
    fp_batch *batch = queue->spare;
    if (batch) {
        queue->spare = batch->next;
        queue->spares--;
    } else {
        batch = fp_allocate(1, sizeof *batch);
    }
    fp_batch **link = previous ? &previous->next : &queue->first;
    *batch =
        (fp_batch){.next = *link, .items = batch->items, .count = count, .results = batch->results};
    *link = batch;
    queue->last = previous == queue->last ? batch : queue->last;
    queue->waiting++;
    fp_buffer_set(&batch->items, items);
    weigh(queue, batch);
    return batch;
}

/* Leaves the batch its first `kept` items. Returns the waiting batch of the others, if any. */
static fp_batch *split(fp_queue *queue, fp_batch *batch, size_t kept) {
    if (kept >= batch->count)
        return NULL;
    size_t offset = 0;
    for (size_t i = 0; i < kept; i++)
        offset = fp_wire_skip(&batch->items, offset);
    fp_batch *rest = insert(queue, batch, fp_text_after(fp_buffer_text(&batch->items), offset),
                            batch->count - kept);
    batch->items.size = offset;
    batch->count = kept;
    return rest;
}

static fp_batch *start(fp_queue *queue, fp_batch *batch) {
    queue->waiting--;
    batch->stage = FP_BATCH_RUNNING;
    return batch;
}

fp_buffer *fp_queue_inbox(fp_queue *queue) {
    if (fp_queue_unbatched_bytes(queue) >= INBOX_BYTES)
        return NULL;
    fp_buffer_drop_front(&queue->inbox, queue->inbox_start);
    queue->inbox_start = 0;
    return &queue->inbox;
}

/* Moves *offset past the items of one batch, and returns how many they are. */
static size_t pass_items(const fp_buffer *items, size_t *offset, fp_batch_limits limits) {
    size_t from = *offset, count = 0;
    while (*offset < items->size) {
        bool has_room = count < limits.items && *offset - from <= limits.bytes;
        if (!has_room && !fp_wire_continues_group(items, *offset))
            break;
        *offset = fp_wire_skip(items, *offset);
        count++;
    }
    return count;
}

static fp_batch *restart(fp_queue *queue, fp_batch *batch, fp_batch_limits limits) {
    size_t offset = 0, kept = pass_items(&batch->items, &offset, limits);
    bool is_last_work = queue->waiting == 1 && !fp_queue_unbatched_bytes(queue);
    if (is_last_work && limits.sharers && fp_wire_continues_group(&batch->items, 0))
        kept = FP_MIN(kept, (batch->count + limits.sharers - 1) / limits.sharers);
    split(queue, batch, kept);
    return start(queue, batch);
}

fp_batch *fp_queue_next(fp_queue *queue, fp_batch_limits limits) {
    bool full = queue->weight >= WINDOW_BYTES;
    for (fp_batch *batch = queue->waiting ? queue->first : NULL; batch;
         batch = full ? NULL : batch->next)
        if (batch->stage == FP_BATCH_WAITING)
            return restart(queue, batch, limits);
    size_t from = queue->inbox_start;
    size_t count = full ? 0 : pass_items(&queue->inbox, &queue->inbox_start, limits);
    if (!count)
        return NULL;
    fp_text items = {queue->inbox.data + from, queue->inbox_start - from};
    return start(queue, insert(queue, queue->last, items, count));
}

void fp_queue_finish(fp_queue *queue, fp_batch *batch) {
    split(queue, batch, (size_t)batch->results.summary.tally.inputs);
    batch->stage = FP_BATCH_FINISHED;
    batch->finished = ++queue->finishes;
    weigh(queue, batch);
}

void fp_queue_retry(fp_queue *queue, fp_batch *batch) {
    batch->stage = FP_BATCH_WAITING;
    queue->waiting++;
}

fp_batch *fp_queue_isolate(fp_queue *queue, fp_batch *batch, size_t place) {
    split(queue, batch, place + 1);
    if (!place)
        return batch;
    fp_queue_retry(queue, batch);
    return start(queue, split(queue, batch, place));
}

static void free_batches(fp_batch *batch) {
    for (fp_batch *next; batch; batch = next) {
        next = batch->next;
        fp_batch_free(batch);
        free(batch);
    }
}

void fp_queue_drop_first(fp_queue *queue) {
    fp_batch *batch = queue->first;
    queue->first = batch->next;
    queue->last = queue->first ? queue->last : NULL;
    queue->weight -= batch->weight;
    bool kept = queue->spares < MOST_SPARES && batch->weight <= LARGEST_SPARE;
    batch->next = kept ? queue->spare : NULL;
    if (!kept) {
        free_batches(batch);
        return;
    }
    queue->spare = batch;
    queue->spares++;
}

void fp_queue_free(fp_queue *queue) {
    free_batches(queue->first);
    free_batches(queue->spare);
    fp_buffer_free(&queue->inbox);
}
