#include "job/pool/pool.h"

#include <errno.h>
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "lib/util/clock.h"

/* A catalog row takes about a microsecond, so it needs larger batches to outweigh a round trip. */
enum { MOST_VIDEOS = 256, MOST_ROWS = 2048, MOST_BATCH_BYTES = 192 << 10, MOST_DEATHS = 3 };
static const double batch_seconds = 0.01, longest_watch_step = 0.5;

bool fp_pool_start(fp_pool *pool, fp_error *error) {
    struct rlimit files;
    if (!getrlimit(RLIMIT_NOFILE, &files) && files.rlim_cur < pool->size + 64) {
        files.rlim_cur = FP_MIN(pool->size + 64, files.rlim_max);
        setrlimit(RLIMIT_NOFILE, &files);
    }
    pool->workers = fp_allocate(pool->size, sizeof *pool->workers);
    pool->polls = fp_allocate(pool->size + 1, sizeof *pool->polls);
    pool->check.stage = FP_FINISHED;
    pool->watched_at = fp_now();
    pool->workers[0].batch_size = 1;
    for (size_t i = 0; !pool->in_process && i < pool->size; i++)
        if (!fp_worker_start(&pool->workers[i], pool->runner, error))
            return false;
    return true;
}

void fp_pool_check(fp_pool *pool, fp_text path) {
    fp_buffer_set(&pool->check.items, path);
    pool->check.stage = FP_WAITING;
}

static void finish(fp_pool *pool, fp_batch *batch) {
    if (batch == &pool->check) {
        batch->stage = FP_FINISHED;
        return;
    }
    fp_tally_add(&pool->finished, &batch->results.summary.tally);
    fp_queue_finish(pool->queue, batch);
}

static void take_results(fp_pool *pool, fp_worker *worker) {
    const fp_summary *summary = &worker->batch->results.summary;
    if (summary->tally.inputs) {
        double seconds = summary->seconds / (double)summary->tally.inputs;
        double most = pool->runner->task->opens_videos ? MOST_VIDEOS : MOST_ROWS;
        worker->item_seconds =
            worker->item_seconds > 0 ? (worker->item_seconds + seconds) / 2 : seconds;
        most = fmin(most, 4 * (double)worker->batch_size);
        worker->batch_size = (size_t)fmax(1, fmin(batch_seconds / worker->item_seconds, most));
    }
    finish(pool, worker->batch);
    worker->batch = NULL;
}

static void reap(fp_pool *pool) {
    fp_ints *pids = &pool->unreaped;
    for (size_t i = pids->count; i--;)
        if (waitpid((pid_t)pids->at[i], NULL, WNOHANG))
            pids->at[i] = pids->at[--pids->count];
}

static void dismiss(fp_pool *pool, fp_worker *worker) {
    fp_worker_dismiss(worker);
    if (worker->pid)
        fp_ints_add(&pool->unreaped, worker->pid);
    worker->pid = 0;
}

/* A crash may be the fault of an earlier file or of a signal, so its suspect gets a second try. */
static void blame(fp_pool *pool, fp_batch *batch, int item, const fp_error *why) {
    fp_cause cause = why->cause;
    if (batch == &pool->check) {
        fp_buffer_set(&batch->results.parts[FP_PART_FATAL], fp_text_of(why->message));
        batch->stage = cause == FP_TIMEOUT && item >= 0 ? FP_FINISHED : FP_WAITING;
        return;
    }
    if ((item < 0 || (size_t)item >= batch->count) && ++batch->deaths < MOST_DEATHS) {
        fp_queue_retry(pool->queue, batch);
        return;
    }
    batch = fp_queue_isolate(pool->queue, batch, FP_MIN((size_t)FP_MAX(item, 0), batch->count - 1));
    if (cause != FP_TIMEOUT && !batch->is_suspect) {
        batch->is_suspect = true;
        fp_queue_retry(pool->queue, batch);
        return;
    }
    fp_runner_reject(pool->runner, &batch->items, why, &batch->results);
    finish(pool, batch);
}

static bool replace(fp_pool *pool, fp_worker *worker, const fp_error *why, fp_error *error) {
    int item = worker->vitals->item;
    dismiss(pool, worker);
    if (worker->batch)
        blame(pool, worker->batch, item, why);
    worker->batch = NULL;
    return fp_worker_start(worker, pool->runner, error);
}

static bool transfer(fp_pool *pool, fp_worker *worker, fp_error *error) {
    fp_worker_news news = fp_worker_transfer(worker);
    if (news == FP_WORKER_DONE)
        take_results(pool, worker);
    if (news != FP_WORKER_DEAD)
        return true;
    fp_error why;
    fp_worker_explain_death(worker, &why);
    return replace(pool, worker, &why, error);
}

/* Silence is counted in short steps, so that a suspended job does not wake up to timeouts. */
static bool watch(fp_pool *pool, fp_error *error) {
    double now = fp_now(), step = fmin(now - pool->watched_at, longest_watch_step);
    if (step < batch_seconds)
        return true;
    pool->watched_at = now;
    reap(pool);
    for (fp_worker *worker = pool->workers; worker < pool->workers + pool->size; worker++) {
        if (!worker->batch)
            continue;
        unsigned beats = worker->vitals->beats;
        worker->silent_seconds = beats == worker->beats_seen ? worker->silent_seconds + step : 0;
        worker->beats_seen = beats;
        if (pool->timeout_seconds <= 0 || worker->silent_seconds <= pool->timeout_seconds)
            continue;
        fp_error why;
        fp_error_set(&why, FP_TIMEOUT, "no progress for %g seconds", pool->timeout_seconds);
        if (!replace(pool, worker, &why, error))
            return false;
    }
    return true;
}

static fp_batch *next_batch(fp_pool *pool, const fp_worker *worker, bool input_ended) {
    if (pool->check.stage == FP_WAITING) {
        pool->check.stage = FP_RUNNING;
        return &pool->check;
    }
    size_t share = input_ended ? fp_queue_unbatched_bytes(pool->queue) / pool->size : SIZE_MAX;
    return fp_queue_next(pool->queue, worker->batch_size, FP_MIN(share, MOST_BATCH_BYTES));
}

bool fp_pool_hand_out(fp_pool *pool, bool input_ended) {
    bool handed = false;
    for (fp_worker *worker = pool->workers; worker < pool->workers + pool->size; worker++) {
        if (worker->batch)
            continue;
        fp_batch *batch = next_batch(pool, worker, input_ended);
        if (!batch)
            break;
        handed = true;
        if (pool->in_process) {
            atomic_int item;
            worker->batch = batch;
            fp_worker_run_batch(pool->runner, batch, &item);
            take_results(pool, worker);
        } else {
            fp_worker_assign(worker, batch);
            fp_worker_transfer(worker); /* the next wait hears of a death */
        }
    }
    return handed;
}

bool fp_pool_wait(fp_pool *pool, int milliseconds, fp_error *error) {
    size_t count = pool->in_process ? 0 : pool->size;
    for (size_t i = 0; i < count; i++) {
        const fp_worker *worker = &pool->workers[i];
        pool->polls[i] = (struct pollfd){
            .fd = worker->socket,
            .events = worker->batch && worker->stage == FP_SENDING ? POLLOUT : POLLIN};
    }
    pool->polls[count] = (struct pollfd){.fd = pool->wake_descriptor, .events = POLLIN};
    if (poll(pool->polls, count + 1, milliseconds) < 0 && errno != EINTR)
        return fp_fatal(error, "cannot wait for the workers: %s", strerror(errno));
    uint64_t wakes;
    if (pool->polls[count].revents)
        fp_read_all(pool->wake_descriptor, &wakes, sizeof wakes);
    for (size_t i = 0; i < count; i++)
        if (pool->polls[i].revents && !transfer(pool, &pool->workers[i], error))
            return false;
    return watch(pool, error);
}

void fp_pool_stop(fp_pool *pool) {
    for (size_t i = 0; pool->workers && i < pool->size; i++)
        dismiss(pool, &pool->workers[i]);
    double start = fp_now();
    for (reap(pool); pool->unreaped.count && fp_now() < start + 2; reap(pool)) {
        /* One that was stopped does not see its socket close. */
        for (size_t i = 0; fp_now() > start + 0.5 && i < pool->unreaped.count; i++)
            kill((pid_t)pool->unreaped.at[i], SIGKILL);
        nanosleep(&(struct timespec){.tv_nsec = 100000}, NULL);
    }
    free(pool->workers);
    free(pool->polls);
    fp_ints_free(&pool->unreaped);
    fp_buffer_free(&pool->check.items);
    fp_results_free(&pool->check.results);
}
