#include "job/pool/lister.h"

#include <sys/resource.h>

/* A crash may be the fault of an earlier archive or of a signal. */
enum { MOST_TRIES = 2, POLL_MILLISECONDS = 50 };

typedef enum { LISTED, FAILED, GIVEN_UP } outcome;

static outcome await_listing(fp_archive_lister *lister, fp_waiter waiter, fp_error *why) {
    fp_worker *worker = &lister->worker;
    for (;;) {
        fp_worker_news news = fp_worker_transfer(worker);
        if (news == FP_WORKER_DONE)
            return LISTED;
        if (news == FP_WORKER_DEAD) {
            fp_worker_explain_death(worker, why);
            return FAILED;
        }
        if (fp_worker_timed_out(worker, lister->timeout_seconds, why))
            return FAILED;
        struct pollfd ready = fp_worker_poll(worker);
        poll(&ready, 1, POLL_MILLISECONDS);
        if (waiter.call && !waiter.call(waiter.context))
            return GIVEN_UP;
    }
}

static bool run_in_worker(fp_archive_lister *lister, fp_waiter waiter, fp_error *why) {
    fp_worker *worker = &lister->worker;
    if (!worker->server->vitals &&
        !fp_fork_server_start(worker->server, FP_VITALS_A_WORKER, lister->runner, why))
        return false;
    why->cause = FP_OK;
    for (int tries = 0; tries < MOST_TRIES && why->cause != FP_TIMEOUT; tries++) {
        if (!worker->batch && !fp_worker_assign(worker, &lister->batch, why))
            return false;
        /* On Linux, 0 is this thread, which may be the one that only counts. */
        setpriority(PRIO_PROCESS, (id_t)worker->pid, getpriority(PRIO_PROCESS, 0));
        outcome ended = await_listing(lister, waiter, why);
        if (ended == LISTED) {
            worker->batch = NULL;
            return true;
        }
        fp_worker_dismiss(worker);
        if (ended == GIVEN_UP)
            return fp_fail(why, FP_CANCELLED, "the reading was given up");
    }
    return false;
}

static void set_request(fp_archive_lister *lister, fp_batch_kind kind, fp_text request) {
    lister->batch.kind = kind;
    fp_buffer_set(&lister->batch.items, request);
}

static bool run(fp_archive_lister *lister, fp_batch_kind kind, fp_text request, fp_waiter waiter,
                fp_text *answer, fp_error *error) {
    fp_buffer *listed = &lister->batch.results.parts[FP_PART_LISTING];
    if (!lister->worker.batch)
        set_request(lister, kind, request);
    if (!run_in_worker(lister, waiter, error))
        return false;
    *answer = fp_buffer_text(listed);
    return true;
}

/* Where the worker cannot be started now, the listing will try again and say why. */
static void start_listing(void *context, const char *path) {
    fp_archive_lister *lister = context,
                      *next = &lister->ahead[lister->started++ % FP_LISTED_AHEAD];
    fp_error ignored;
    set_request(next, FP_LIST_ARCHIVE, fp_text_of(path));
    if (fp_worker_assign(&next->worker, &next->batch, &ignored))
        fp_worker_transfer(&next->worker);
}

static bool list(void *context, const char *path, fp_waiter waiter, fp_text *listing,
                 fp_error *error) {
    fp_archive_lister *lister = context;
    if (lister->taken < lister->started)
        lister = &lister->ahead[lister->taken++ % FP_LISTED_AHEAD];
    return run(lister, FP_LIST_ARCHIVE, fp_text_of(path), waiter, listing, error);
}

static bool read_parquet(void *lister, fp_text request, fp_waiter waiter, fp_text *answer,
                         fp_error *error) {
    return run(lister, FP_READ_PARQUET, request, waiter, answer, error);
}

fp_lister fp_archive_lister_calls(fp_archive_lister *lister) {
    if (!lister->worker.server)
        return (fp_lister){0};
    return (fp_lister){.call = list,
                       .start = lister->ahead ? start_listing : NULL,
                       .context = lister,
                       .parquet = {.call = read_parquet, .context = lister}};
}

void fp_archive_lister_stop(fp_archive_lister *lister) {
    fp_workers_stop(&lister->worker, 1);
    fp_batch_free(&lister->batch);
}
