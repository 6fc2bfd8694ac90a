#include "job/pool/pool.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <sys/resource.h>

#include "lib/util/clock.h"
#include "text/files.h"

/* A catalog row takes about a microsecond, so it needs larger batches to outweigh a round trip. */
enum { MOST_VIDEOS = 256, MOST_ROWS = 2048, MOST_BATCH_BYTES = 192 << 10, MOST_DEATHS = 3 };
static const double batch_seconds = 0.01;

void fp_pool_start(fp_pool *pool) {
    enum { OTHER_DESCRIPTORS = 128 };
    struct rlimit files;
    size_t needed = pool->size + OTHER_DESCRIPTORS;
    if (!getrlimit(RLIMIT_NOFILE, &files) && files.rlim_cur < needed) {
        files.rlim_cur = FP_MIN(needed, files.rlim_max);
        setrlimit(RLIMIT_NOFILE, &files);
    }
    pool->workers = fp_allocate(pool->size, sizeof *pool->workers);
    pool->polls = fp_allocate(pool->size + 1, sizeof *pool->polls);
    pool->paces = fp_allocate(pool->size, sizeof *pool->paces);
    for (size_t i = 0; i < pool->size; i++) {
        pool->workers[i] = (fp_worker){.server = pool->server, .number = i};
        pool->paces[i].batch_size = 1;
    }
    pool->check = (fp_batch){.kind = FP_CHECK_MOUNT, .stage = FP_BATCH_FINISHED};
}

void fp_pool_check(fp_pool *pool, fp_text path) {
    fp_buffer_set(&pool->check.items, path);
    pool->check.stage = FP_BATCH_WAITING;
    pool->check.deaths = 0;
}

static void finish(fp_pool *pool, fp_batch *batch) {
    if (batch == &pool->check) {
        batch->stage = FP_BATCH_FINISHED;
        return;
    }
    fp_tally_add(&pool->finished, &batch->results.summary.tally);
    fp_queue_finish(pool->queue, batch);
}

static fp_worker_pace *pace_of(const fp_pool *pool, const fp_worker *worker) {
    return &pool->paces[worker->number];
}

static void take_results(fp_pool *pool, fp_worker *worker) {
    const fp_summary *summary = &worker->batch->results.summary;
    fp_worker_pace *pace = pace_of(pool, worker);
    if (summary->tally.inputs) {
        double seconds = summary->seconds / (double)summary->tally.inputs;
        double most = pool->runner->task->opens_videos ? MOST_VIDEOS : MOST_ROWS;
        pace->item_seconds = pace->item_seconds > 0 ? (pace->item_seconds + seconds) / 2 : seconds;
        most = fmin(most, 4 * (double)pace->batch_size);
        pace->batch_size = (int64_t)fmax(1, fmin(batch_seconds / pace->item_seconds, most));
    }
    finish(pool, worker->batch);
    worker->batch = NULL;
}

/* A check that hangs, or that keeps killing its worker, has its answer: the file cannot be read. */
static void blame_check(fp_batch *check, int item, const fp_error *why) {
    bool hung = why->cause == FP_TIMEOUT && item >= 0;
    check->deaths++;
    check->stage = hung || check->deaths >= MOST_DEATHS ? FP_BATCH_FINISHED : FP_BATCH_WAITING;
    fp_buffer_set(&check->results.parts[FP_PART_FATAL], fp_text_of(why->message));
}

static bool has_follower(const fp_batch *batch, size_t place) {
    size_t offset = 0;
    for (size_t i = 0; i <= place; i++)
        offset = fp_wire_skip(&batch->items, offset);
    return fp_wire_continues_group(&batch->items, offset);
}

/* A crash may be the fault of an earlier file or of a signal, and a hang that of a later row which
 * was being served too. So the suspect gets a second try, alone. */
static void blame(fp_pool *pool, fp_batch *batch, int item, const fp_error *why) {
    fp_cause cause = why->cause;
    if (batch == &pool->check) {
        blame_check(batch, item, why);
        return;
    }
    if ((item < 0 || (size_t)item >= batch->count) && ++batch->deaths < MOST_DEATHS) {
        fp_queue_retry(pool->queue, batch);
        return;
    }
    size_t place = FP_MIN((size_t)FP_MAX(item, 0), batch->count - 1);
    bool served_others = pool->runner->task->looks_ahead && has_follower(batch, place);
    batch = fp_queue_isolate(pool->queue, batch, place);
    if ((cause != FP_TIMEOUT || served_others) && !batch->is_suspect) {
        batch->is_suspect = true;
        fp_queue_retry(pool->queue, batch);
        return;
    }
    fp_runner_reject(pool->runner, &batch->items, why, &batch->results);
    finish(pool, batch);
}

static void dismiss(fp_pool *pool, fp_worker *worker, const fp_error *why) {
    fp_batch *batch = worker->batch;
    int item = worker->vitals->item;
    fp_worker_dismiss(worker);
    *pace_of(pool, worker) = (fp_worker_pace){.batch_size = 1};
    if (batch)
        blame(pool, batch, item, why);
}

static void transfer(fp_pool *pool, fp_worker *worker) {
    fp_worker_news news = fp_worker_transfer(worker);
    if (news == FP_WORKER_DONE)
        take_results(pool, worker);
    if (news != FP_WORKER_DEAD)
        return;
    fp_error why;
    fp_worker_explain_death(worker, &why);
    dismiss(pool, worker, &why);
}

/* Not after every batch, since it looks at every worker. */
static void watch(fp_pool *pool) {
    double now = fp_now();
    if (now - pool->watched_at < batch_seconds)
        return;
    pool->watched_at = now;
    for (fp_worker *worker = pool->workers; worker < pool->workers + pool->size; worker++) {
        fp_error why;
        if (worker->batch && fp_worker_timed_out(worker, pool->timeout_seconds, &why))
            dismiss(pool, worker, &why);
    }
}

static fp_batch *next_batch(fp_pool *pool, const fp_worker *worker, bool input_ended) {
    if (pool->check.stage == FP_BATCH_WAITING) {
        pool->check.stage = FP_BATCH_RUNNING;
        return &pool->check;
    }
    size_t share = input_ended ? fp_queue_unbatched_bytes(pool->queue) / pool->size : SIZE_MAX;
    fp_batch_limits limits = {.items = (size_t)pace_of(pool, worker)->batch_size,
                              .bytes = FP_MIN(share, MOST_BATCH_BYTES)};
    for (size_t i = 0; input_ended && pool->queue->waiting && i < pool->size; i++)
        limits.sharers += !pool->workers[i].batch;
    return fp_queue_next(pool->queue, limits);
}

bool fp_pool_hand_out(fp_pool *pool, bool input_ended, bool *handed, fp_error *error) {
    for (fp_worker *worker = pool->workers; worker < pool->workers + pool->size; worker++) {
        if (worker->batch)
            continue;
        fp_batch *batch = next_batch(pool, worker, input_ended);
        if (!batch)
            break;
        *handed = true;
        if (!pool->server) {
            atomic_int item;
            worker->batch = batch;
            fp_batch_run(batch, pool->runner, &item);
            take_results(pool, worker);
        } else {
            if (!fp_worker_assign(worker, batch, error))
                return false;
            fp_worker_transfer(worker); /* the next wait hears of a death */
        }
    }
    return true;
}

bool fp_pool_wait(fp_pool *pool, int milliseconds, fp_error *error) {
    size_t count = pool->size;
    for (size_t i = 0; i < count; i++)
        pool->polls[i] = fp_worker_poll(&pool->workers[i]);
    pool->polls[count] = (struct pollfd){.fd = pool->wake_descriptor, .events = POLLIN};
    if (poll(pool->polls, count + 1, milliseconds) < 0 && errno != EINTR)
        return fp_fatal(error, "cannot wait for the workers: %s", strerror(errno));
    uint64_t wakes;
    if (pool->polls[count].revents)
        fp_read_all(pool->wake_descriptor, &wakes, sizeof wakes);
    for (size_t i = 0; i < count; i++)
        if (pool->polls[i].revents)
            transfer(pool, &pool->workers[i]);
    watch(pool);
    return true;
}

void fp_pool_stop(fp_pool *pool) {
    if (pool->workers)
        fp_workers_stop(pool->workers, pool->size);
    free(pool->workers);
    free(pool->paces);
    free(pool->polls);
    fp_batch_free(&pool->check);
}
