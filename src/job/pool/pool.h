/* The workers: who gets which batch, and what a worker's death or silence costs. */
#ifndef FP_JOB_POOL_POOL_H
#define FP_JOB_POOL_POOL_H

#include <poll.h>

#include "job/pool/worker.h"

/* Start with the first group set and the rest zeroed. */
typedef struct {
    fp_runner *runner;
    fp_queue *queue;
    size_t size;
    bool in_process; /* one worker, which is the caller */
    double timeout_seconds;
    int wake_descriptor;

    fp_worker *workers;
    struct pollfd *polls;
    fp_ints unreaped;
    double watched_at;
    fp_batch check; /* reads a file that was good, to tell a lost mount from missing videos */
    fp_tally finished;
} fp_pool;

/* Needs fp_pool_stop even after a failure. */
bool fp_pool_start(fp_pool *pool, fp_error *error);

/* Gives work to idle workers, and returns whether any got some. Once the input has ended, what is
 * left is shared out evenly. */
bool fp_pool_hand_out(fp_pool *pool, bool input_ended);

/* Waits at most `milliseconds` for news from a worker or a wake, and takes it. */
bool fp_pool_wait(fp_pool *pool, int milliseconds, fp_error *error);

/* Asks for a check, which is finished like any batch. None may be under way. */
void fp_pool_check(fp_pool *pool, fp_text path);

void fp_pool_stop(fp_pool *pool);

#endif
