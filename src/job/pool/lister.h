/* Answers one thread's requests for archives' members and Parquet rows (dataset/input/archives.h)
 * in a worker, under --timeout. The worker is not one of the pool's, and the thread waits for it.
 */
#ifndef FP_JOB_POOL_LISTER_H
#define FP_JOB_POOL_LISTER_H

#include "dataset/input/archives.h"
#include "job/pool/worker.h"

/* Set the first group of members and zero the rest. */
typedef struct fp_worker_lister {
    double timeout_seconds;
    fp_worker worker;  /* with its `server` and `number` set; no server means no worker */
    fp_runner *runner; /* only if the server is to be started by the first request */
    struct fp_worker_lister *prefetchers; /* optional: a ring of FP_MAX_PREFETCHES more listers */

    size_t prefetches_started, prefetches_used;
    fp_batch batch;
} fp_worker_lister;

/* The callbacks to give to a walk. The lister must not move while they are in use. */
fp_lister fp_worker_lister_calls(fp_worker_lister *lister);

void fp_worker_lister_stop(fp_worker_lister *lister);

#endif
