/* Lists archives and reads Parquet rows for one thread, in a worker of its own and under the
 * timeout. */
#ifndef FP_JOB_POOL_LISTER_H
#define FP_JOB_POOL_LISTER_H

#include "dataset/input/archives.h"
#include "job/pool/worker.h"

/* Start with `timeout_seconds`, and the worker's `server` and `number`, set and the rest zeroed.
 * Without a server, it lists in the calling thread. */
typedef struct fp_archive_lister {
    double timeout_seconds;
    fp_remote *remote; /* or NULL */
    fp_worker worker;
    fp_runner *runner; /* where the server is its own, and is to be started at the first call */
    fp_batch batch;

    struct fp_archive_lister *ahead; /* optional: FP_LISTED_AHEAD more, which take turns */
    size_t started, taken;           /* of those */
} fp_archive_lister;

fp_lister fp_archive_lister_calls(fp_archive_lister *lister);

void fp_archive_lister_stop(fp_archive_lister *lister);

#endif
