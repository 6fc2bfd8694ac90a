/* A pool of worker processes that run the queue's batches.
 *
 * The supervisor calls fp_pool_dispatch and fp_pool_wait in a loop, and neither blocks on any one
 * worker. Each worker has at most one batch, whose size follows the worker's speed. If a worker
 * dies, or goes without a heartbeat for --timeout, a new one takes its place. The item that it was
 * on is tried again alone or rejected, and the rest of its batch is run again. */
#ifndef FP_JOB_POOL_POOL_H
#define FP_JOB_POOL_POOL_H

#include <poll.h>

#include "job/pool/queue.h"
#include "job/pool/worker.h"

/* Set the first group of members and zero the rest. */
typedef struct {
    fp_runner *runner;
    fp_queue *queue;
    size_t size;
    fp_fork_server *server; /* if NULL, the size is 1 and the calling thread runs the batches */
    double timeout_seconds;

    fp_worker *workers;
    fp_worker_speed *speeds; /* one for each worker */
    struct pollfd *polls;    /* one for each worker, and then the wake descriptor */
    double timeouts_checked_at;
    fp_batch mount_check; /* see fp_pool_check_mount */
    fp_tally finished;    /* of all finished batches, written or not */
} fp_pool;

/* Starts no process yet: a worker is forked when it gets its first batch. */
void fp_pool_start(fp_pool *pool);

/* Gives batches to idle workers, and sets *dispatched if there were any. Once the input has ended,
 * the remaining items are shared out evenly. */
bool fp_pool_dispatch(fp_pool *pool, bool input_ended, bool *dispatched, fp_error *error);

/* Waits at most `milliseconds` for a worker or for fp_wake. Then moves what bytes it can, and deals
 * with finished batches, dead workers and timeouts. */
bool fp_pool_wait(fp_pool *pool, int milliseconds, fp_error *error);

/* Has the next idle worker read a file, as the batch `mount_check`. That batch finishes with an
 * FP_PART_FATAL if the file cannot be read. Only one check may be under way. */
void fp_pool_check_mount(fp_pool *pool, fp_text path);

void fp_pool_stop(fp_pool *pool);

#endif
