#include "job/pool/archive_lister.h"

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

static bool list_in_worker(fp_archive_lister *lister, fp_waiter waiter, fp_error *error) {
    fp_worker *worker = &lister->worker;
    fp_error why = {0};
    for (int tries = 0; tries < MOST_TRIES && why.cause != FP_TIMEOUT; tries++) {
        if (!fp_worker_assign(worker, &lister->batch, error))
            return false;
        /* On Linux, 0 is this thread, which may be the one that only counts. */
        setpriority(PRIO_PROCESS, (id_t)worker->pid, getpriority(PRIO_PROCESS, 0));
        outcome ended = await_listing(lister, waiter, &why);
        if (ended == LISTED) {
            worker->batch = NULL;
            return true;
        }
        fp_worker_dismiss(worker);
        if (ended == GIVEN_UP)
            return false;
    }
    fp_fail_listing(&why, &lister->batch.results.parts[FP_PART_LISTING]);
    return true;
}

static bool list(void *context, const char *path, fp_waiter waiter, fp_text *listing,
                 fp_error *error) {
    fp_archive_lister *lister = context;
    fp_buffer *listed = &lister->batch.results.parts[FP_PART_LISTING];
    lister->batch.kind = FP_LIST_ARCHIVE;
    fp_buffer_set(&lister->batch.items, fp_text_of(path));
    if (!lister->worker.server)
        fp_list_archive(path, (fp_heartbeat){0}, listed);
    else if (!list_in_worker(lister, waiter, error))
        return false;
    *listing = fp_buffer_text(listed);
    return true;
}

fp_lister fp_archive_lister_calls(fp_archive_lister *lister) {
    return (fp_lister){.call = list, .context = lister};
}

void fp_archive_lister_stop(fp_archive_lister *lister) {
    fp_workers_stop(&lister->worker, 1);
    fp_batch_free(&lister->batch);
}
