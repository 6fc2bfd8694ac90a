#include "job/pool/queue.h"

#include <stdlib.h>

enum { WINDOW_BYTES = 16 << 20, INBOX_BYTES = 128 << 10, MOST_SPARES = 4, LARGEST_SPARE = 2 << 20 };

static void count_memory(fp_queue *queue, fp_batch *batch) {
    queue->memory_bytes -= batch->memory_bytes;
    batch->memory_bytes = sizeof *batch + batch->items.capacity;
    for (int part = 0; part < FP_PART_COUNT; part++)
        batch->memory_bytes += batch->results.parts[part].capacity;
    queue->memory_bytes += batch->memory_bytes;
}

/* Adds a waiting batch with a copy of the items, after `previous` or else at the front. */
static fp_batch *insert(fp_queue *queue, fp_batch *previous, fp_text items, size_t count) {
    fp_batch *batch = queue->spare;
    if (batch) {
        queue->spare = batch->next;
        queue->spare_count--;
    } else {
        batch = fp_allocate(1, sizeof *batch);
    }
    fp_batch **link = previous ? &previous->next : &queue->first;
    *batch =
        (fp_batch){.next = *link, .items = batch->items, .count = count, .results = batch->results};
    *link = batch;
    queue->last = previous == queue->last ? batch : queue->last;
    queue->waiting_count++;
    fp_buffer_set(&batch->items, items);
    count_memory(queue, batch);
    return batch;
}

/* Moves all but the first `kept` items to a new waiting batch, and returns it; NULL for none. */
static fp_batch *split(fp_queue *queue, fp_batch *batch, size_t kept) {
    if (kept >= batch->count)
        return NULL;
    size_t offset = 0;
    for (size_t i = 0; i < kept; i++)
        offset = fp_items_skip(&batch->items, offset);
    fp_batch *rest = insert(queue, batch, fp_text_after(fp_buffer_text(&batch->items), offset),
                            batch->count - kept);
    batch->items.size = offset;
    batch->count = kept;
    return rest;
}

static fp_batch *start(fp_queue *queue, fp_batch *batch) {
    queue->waiting_count--;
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

/* Moves *offset past as many items as one batch may hold, and returns their number. */
static size_t skip_batch(const fp_buffer *items, size_t *offset, fp_batch_limits limits) {
    size_t from = *offset, count = 0;
    while (*offset < items->size) {
        bool has_room = count < limits.items && *offset - from <= limits.bytes;
        if (!has_room && !fp_items_continue_group(items, *offset))
            break;
        *offset = fp_items_skip(items, *offset);
        count++;
    }
    return count;
}

/* Starts a waiting batch, or as much of it as the limits allow. If the only work left is the rest
 * of one group, the idle workers get equal parts of it. */
static fp_batch *restart(fp_queue *queue, fp_batch *batch, fp_batch_limits limits) {
    size_t offset = 0, kept = skip_batch(&batch->items, &offset, limits);
    bool is_last_work = queue->waiting_count == 1 && !fp_queue_unbatched_bytes(queue);
    if (is_last_work && limits.idle_workers && fp_items_continue_group(&batch->items, 0))
        kept = FP_MIN(kept, (batch->count + limits.idle_workers - 1) / limits.idle_workers);
    split(queue, batch, kept);
    return start(queue, batch);
}

fp_batch *fp_queue_next(fp_queue *queue, fp_batch_limits limits) {
    bool is_full = queue->memory_bytes >= WINDOW_BYTES;
    for (fp_batch *batch = queue->first; batch && queue->waiting_count; batch = batch->next) {
        if (batch->stage == FP_BATCH_WAITING)
            return restart(queue, batch, limits);
        if (is_full)
            break;
    }
    if (is_full)
        return NULL;
    size_t from = queue->inbox_start;
    size_t count = skip_batch(&queue->inbox, &queue->inbox_start, limits);
    if (!count)
        return NULL;
    fp_text items = {queue->inbox.data + from, queue->inbox_start - from};
    return start(queue, insert(queue, queue->last, items, count));
}

void fp_queue_finish(fp_queue *queue, fp_batch *batch) {
    split(queue, batch, (size_t)batch->results.summary.tally.inputs);
    batch->stage = FP_BATCH_FINISHED;
    batch->finish_number = ++queue->finished_count;
    count_memory(queue, batch);
}

void fp_queue_retry(fp_queue *queue, fp_batch *batch) {
    batch->stage = FP_BATCH_WAITING;
    queue->waiting_count++;
}

fp_batch *fp_queue_isolate(fp_queue *queue, fp_batch *batch, size_t index) {
    split(queue, batch, index + 1);
    if (!index)
        return batch;
    fp_queue_retry(queue, batch);
    return start(queue, split(queue, batch, index));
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
    queue->memory_bytes -= batch->memory_bytes;
    if (queue->spare_count == MOST_SPARES || batch->memory_bytes > LARGEST_SPARE) {
        batch->next = NULL;
        free_batches(batch);
        return;
    }
    batch->next = queue->spare;
    queue->spare = batch;
    queue->spare_count++;
}

void fp_queue_free(fp_queue *queue) {
    free_batches(queue->first);
    free_batches(queue->spare);
    fp_buffer_free(&queue->inbox);
}
