/* The workers: who gets which batch, and what a worker's death or silence costs. */
#ifndef FP_JOB_POOL_POOL_H
#define FP_JOB_POOL_POOL_H

#include <poll.h>

#include "job/pool/batch.h"
#include "job/pool/queue.h"
#include "job/pool/worker.h"

/* Start with the first group set and the rest zeroed. */
typedef struct {
    fp_runner *runner;
    fp_queue *queue;
    size_t size;
    fp_fork_server *server; /* NULL for one worker, which is the caller */
    double timeout_seconds;
    int wake_descriptor;

    fp_worker *workers;
    fp_worker_pace *paces;
    struct pollfd *polls;
    double watched_at;
    fp_batch check; /* reads a file that was good, to tell a lost mount from missing videos */
    fp_tally finished;
} fp_pool;

/* A worker's process starts with its first batch. */
void fp_pool_start(fp_pool *pool);

/* Gives work to idle workers, and sets *handed if any got some. Once the input has ended, what is
 * left is shared out evenly. */
bool fp_pool_hand_out(fp_pool *pool, bool input_ended, bool *handed, fp_error *error);

/* Waits at most `milliseconds` for news from a worker or a wake, and takes it. */
bool fp_pool_wait(fp_pool *pool, int milliseconds, fp_error *error);

/* Asks for a check, which is finished like any batch. None may be under way. */
void fp_pool_check(fp_pool *pool, fp_text path);

void fp_pool_stop(fp_pool *pool);

#endif
