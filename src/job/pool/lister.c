#include "job/pool/lister.h"

#include "job/os/process.h"

enum { POLL_MILLISECONDS = 50 };

/* A crash may be caused by an earlier file or by a signal, so a request gets a second try. */
enum { MOST_TRIES = 2 };

static void set_request(fp_worker_lister *lister, fp_text request) {
    lister->batch.kind = FP_BATCH_REQUEST;
    fp_buffer_set(&lister->batch.items, request);
}

/* Fails if the worker dies or times out, or with FP_CANCELLED if the wait hook gives up. */
static bool await_answer(fp_worker_lister *lister, fp_wait_hook wait_hook, fp_error *error) {
    fp_worker *worker = &lister->worker;
    for (;;) {
        fp_worker_status status = fp_worker_transfer(worker);
        if (status == FP_WORKER_DONE)
            return true;
        if (status == FP_WORKER_DEAD) {
            fp_worker_explain_death(worker, error);
            return false;
        }
        if (fp_worker_timed_out(worker, lister->timeout_seconds, error))
            return false;
        struct pollfd ready = fp_worker_poll(worker);
        poll(&ready, 1, POLL_MILLISECONDS);
        if (wait_hook.call && !wait_hook.call(wait_hook.context))
            return fp_fail(error, FP_CANCELLED, "the reading was given up");
    }
}

/* Sends the lister's batch, unless a prefetch has done so, and waits for the results. */
static bool run_batch(fp_worker_lister *lister, fp_wait_hook wait_hook, fp_error *error) {
    fp_worker *worker = &lister->worker;
    if (!worker->server->slots && !fp_fork_server_start(worker->server, 1, lister->runner, error))
        return false;
    for (int tries = 0; tries < MOST_TRIES; tries++) {
        if (!worker->batch && !fp_worker_assign(worker, &lister->batch, error))
            return false;
        fp_copy_thread_niceness(worker->pid); /* the counting thread's work has a low priority */
        if (await_answer(lister, wait_hook, error)) {
            worker->batch = NULL;
            return true;
        }
        fp_worker_close(worker);
        if (error->cause == FP_TIMEOUT || error->cause == FP_CANCELLED)
            break;
    }
    return false;
}

/* If no worker can be started now, the request itself will try again and report the error. */
static void prefetch(void *context, const char *path) {
    fp_worker_lister *lister = context;
    fp_worker_lister *next = &lister->prefetchers[lister->prefetches_started++ % FP_MAX_PREFETCHES];
    fp_error ignored;
    set_request(next, fp_text_of(path));
    if (fp_worker_assign(&next->worker, &next->batch, &ignored))
        fp_worker_transfer(&next->worker);
}

/* Returns the prefetcher that has this request, or NULL. */
static fp_worker_lister *take_prefetcher(fp_worker_lister *lister, fp_text request) {
    if (lister->prefetches_used == lister->prefetches_started)
        return NULL;
    fp_worker_lister *oldest = &lister->prefetchers[lister->prefetches_used % FP_MAX_PREFETCHES];
    if (!fp_text_equal(fp_buffer_text(&oldest->batch.items), request))
        return NULL;
    lister->prefetches_used++;
    return oldest;
}

static bool send_request(void *context, fp_text request, fp_wait_hook wait_hook, fp_text *answer,
                         fp_error *error) {
    fp_worker_lister *lister = take_prefetcher(context, request);
    if (!lister) {
        lister = context;
        set_request(lister, request);
    }
    if (!run_batch(lister, wait_hook, error))
        return false;
    *answer = fp_buffer_text(&lister->batch.results.parts[FP_PART_ANSWER]);
    return true;
}

fp_lister fp_worker_lister_calls(fp_worker_lister *lister) {
    if (!lister->worker.server)
        return (fp_lister){0};
    return (fp_lister){.worker = {.call = send_request, .context = lister},
                       .prefetch = lister->prefetchers ? prefetch : NULL};
}

void fp_worker_lister_stop(fp_worker_lister *lister) {
    fp_workers_stop(&lister->worker, 1);
    fp_batch_free(&lister->batch);
}
