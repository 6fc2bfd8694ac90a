#include "job/pool/pool.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <sys/resource.h>

#include "job/os/signals.h"
#include "lib/util/clock.h"

/* A batch should take this long, within the limits below. A catalog row takes about a microsecond,
 * so rows need larger batches than videos do to outweigh the round trip. */
static const double batch_seconds = 0.01;
enum { MOST_VIDEOS = 256, MOST_ROWS = 2048, MOST_BATCH_BYTES = 192 << 10 };

/* How many workers a batch may lose, without any item to blame, before one is blamed anyway. */
enum { MOST_DEATHS = 3 };

static void raise_descriptor_limit(size_t worker_count) {
    enum { OTHER_DESCRIPTORS = 128 };
    struct rlimit files;
    size_t needed = worker_count + OTHER_DESCRIPTORS;
    if (!getrlimit(RLIMIT_NOFILE, &files) && files.rlim_cur < needed) {
        files.rlim_cur = FP_MIN(needed, files.rlim_max);
        setrlimit(RLIMIT_NOFILE, &files);
    }
}

void fp_pool_start(fp_pool *pool) {
    raise_descriptor_limit(pool->size);
    pool->workers = fp_allocate(pool->size, sizeof *pool->workers);
    pool->polls = fp_allocate(pool->size + 1, sizeof *pool->polls);
    pool->speeds = fp_allocate(pool->size, sizeof *pool->speeds);
    for (size_t i = 0; i < pool->size; i++) {
        pool->workers[i] = (fp_worker){.server = pool->server, .number = i};
        pool->speeds[i].batch_size = 1;
    }
    pool->mount_check = (fp_batch){.kind = FP_BATCH_MOUNT_CHECK, .stage = FP_BATCH_FINISHED};
}

void fp_pool_check_mount(fp_pool *pool, fp_text path) {
    fp_buffer_set(&pool->mount_check.items, path);
    pool->mount_check.stage = FP_BATCH_WAITING;
    pool->mount_check.deaths = 0;
}

static void finish(fp_pool *pool, fp_batch *batch) {
    if (batch == &pool->mount_check) {
        batch->stage = FP_BATCH_FINISHED;
        return;
    }
    fp_tally_add(&pool->finished, &batch->results.summary.tally);
    fp_queue_finish(pool->queue, batch);
}

static fp_worker_speed *speed_of(const fp_pool *pool, const fp_worker *worker) {
    return &pool->speeds[worker->number];
}

/* Finishes the worker's batch, and sizes its next one, which may be at most four times as large. */
static void take_results(fp_pool *pool, fp_worker *worker) {
    const fp_summary *summary = &worker->batch->results.summary;
    fp_worker_speed *speed = speed_of(pool, worker);
    if (summary->tally.inputs) {
        double seconds = summary->seconds / (double)summary->tally.inputs;
        double most = pool->runner->task->opens_videos ? MOST_VIDEOS : MOST_ROWS;
        speed->item_seconds =
            speed->item_seconds > 0 ? (speed->item_seconds + seconds) / 2 : seconds;
        most = fmin(most, 4 * (double)speed->batch_size);
        speed->batch_size = (int64_t)fmax(1, fmin(batch_seconds / speed->item_seconds, most));
    }
    finish(pool, worker->batch);
    worker->batch = NULL;
}

/* If the check hangs, or keeps killing its worker, the file counts as unreadable. */
static void recover_mount_check(fp_batch *check, int item, const fp_error *why) {
    bool hung = why->cause == FP_TIMEOUT && item >= 0;
    check->deaths++;
    check->stage = hung || check->deaths >= MOST_DEATHS ? FP_BATCH_FINISHED : FP_BATCH_WAITING;
    fp_buffer_set(&check->results.parts[FP_PART_FATAL], fp_text_of(why->message));
}

static bool has_follower(const fp_batch *batch, size_t index) {
    size_t offset = 0;
    for (size_t i = 0; i <= index; i++)
        offset = fp_items_skip(&batch->items, offset);
    return fp_items_continue_group(&batch->items, offset);
}

/* For the batch of a worker that died or hung on `item`, which is -1 if it was on none.
 *
 * A crash may be caused by an earlier file or by a signal. A hang may be caused by a later row that
 * the task was looking ahead to. In both cases the item gets a second try, alone. */
static void recover_batch(fp_pool *pool, fp_batch *batch, int item, const fp_error *why) {
    if (batch == &pool->mount_check) {
        recover_mount_check(batch, item, why);
        return;
    }
    bool was_on_item = item >= 0 && (size_t)item < batch->count;
    batch->deaths += !was_on_item;
    if (!was_on_item && batch->deaths < MOST_DEATHS) {
        fp_queue_retry(pool->queue, batch);
        return;
    }
    size_t index = FP_MIN((size_t)FP_MAX(item, 0), batch->count - 1);
    bool looked_ahead = pool->runner->task->looks_ahead && has_follower(batch, index);
    batch = fp_queue_isolate(pool->queue, batch, index);
    if ((why->cause != FP_TIMEOUT || looked_ahead) && !batch->is_suspect) {
        batch->is_suspect = true;
        fp_queue_retry(pool->queue, batch);
        return;
    }
    fp_batch_reject(batch, pool->runner, why);
    finish(pool, batch);
}

static void drop_worker(fp_pool *pool, fp_worker *worker, const fp_error *why) {
    fp_batch *batch = worker->batch;
    int item = worker->slot->item;
    fp_worker_close(worker);
    *speed_of(pool, worker) = (fp_worker_speed){.batch_size = 1};
    if (batch)
        recover_batch(pool, batch, item, why);
}

static void transfer(fp_pool *pool, fp_worker *worker) {
    fp_worker_status status = fp_worker_transfer(worker);
    if (status == FP_WORKER_DONE)
        take_results(pool, worker);
    if (status != FP_WORKER_DEAD)
        return;
    fp_error why;
    fp_worker_explain_death(worker, &why);
    drop_worker(pool, worker, &why);
}

/* This visits every worker, so it runs at most once in `batch_seconds`. */
static void check_timeouts(fp_pool *pool) {
    double now = fp_now();
    if (now - pool->timeouts_checked_at < batch_seconds)
        return;
    pool->timeouts_checked_at = now;
    for (fp_worker *worker = pool->workers; worker < pool->workers + pool->size; worker++) {
        fp_error why;
        if (worker->batch && fp_worker_timed_out(worker, pool->timeout_seconds, &why))
            drop_worker(pool, worker, &why);
    }
}

static fp_batch *next_batch(fp_pool *pool, const fp_worker *worker, bool input_ended) {
    if (pool->mount_check.stage == FP_BATCH_WAITING) {
        pool->mount_check.stage = FP_BATCH_RUNNING;
        return &pool->mount_check;
    }
    size_t share = input_ended ? fp_queue_unbatched_bytes(pool->queue) / pool->size : SIZE_MAX;
    fp_batch_limits limits = {.items = (size_t)speed_of(pool, worker)->batch_size,
                              .bytes = FP_MIN(share, MOST_BATCH_BYTES)};
    for (size_t i = 0; input_ended && pool->queue->waiting_count && i < pool->size; i++)
        limits.idle_workers += !pool->workers[i].batch;
    return fp_queue_next(pool->queue, limits);
}

bool fp_pool_dispatch(fp_pool *pool, bool input_ended, bool *dispatched, fp_error *error) {
    for (fp_worker *worker = pool->workers; worker < pool->workers + pool->size; worker++) {
        if (worker->batch)
            continue;
        fp_batch *batch = next_batch(pool, worker, input_ended);
        if (!batch)
            break;
        *dispatched = true;
        if (!pool->server) {
            atomic_int item;
            worker->batch = batch;
            fp_batch_run(batch, pool->runner, &item);
            take_results(pool, worker);
        } else {
            if (!fp_worker_assign(worker, batch, error))
                return false;
            fp_worker_transfer(worker); /* if it is dead, fp_pool_wait will notice */
        }
    }
    return true;
}

bool fp_pool_wait(fp_pool *pool, int milliseconds, fp_error *error) {
    size_t count = pool->size;
    for (size_t i = 0; i < count; i++)
        pool->polls[i] = fp_worker_poll(&pool->workers[i]);
    pool->polls[count] = (struct pollfd){.fd = fp_wake_descriptor(), .events = POLLIN};
    if (poll(pool->polls, count + 1, milliseconds) < 0 && errno != EINTR)
        return fp_fatal(error, "cannot wait for the workers: %s", strerror(errno));
    if (pool->polls[count].revents)
        fp_clear_wake();
    for (size_t i = 0; i < count; i++)
        if (pool->polls[i].revents)
            transfer(pool, &pool->workers[i]);
    check_timeouts(pool);
    return true;
}

void fp_pool_stop(fp_pool *pool) {
    if (pool->workers)
        fp_workers_stop(pool->workers, pool->size);
    free(pool->workers);
    free(pool->speeds);
    free(pool->polls);
    fp_batch_free(&pool->mount_check);
}
