/* One worker process, from both ends of its socket. Demuxers and decoders do crash and hang on
 * real datasets, and a thread would take the run down with it. */
#ifndef FP_JOB_POOL_WORKER_H
#define FP_JOB_POOL_WORKER_H

#include <sys/uio.h>

#include "job/pool/queue.h"

/* Memory that both processes share. */
typedef struct {
    atomic_int item; /* of the batch; -1 while it is at none */
    atomic_uint beats;
} fp_vitals;

typedef struct {
    size_t size, count;
} fp_order_header;

typedef struct {
    pid_t pid; /* 0 while there is no process */
    int socket;
    fp_vitals *vitals;
    fp_batch *batch; /* NULL while it is idle */
    enum { FP_SENDING, FP_AWAITING_SUMMARY, FP_RECEIVING } stage;
    fp_order_header header;
    struct iovec left[FP_PART_COUNT]; /* of the transfer under way */
    unsigned beats_seen;
    double silent_seconds, item_seconds; /* the latter is a moving average */
    size_t batch_size;
} fp_worker;

bool fp_worker_start(fp_worker *worker, fp_runner *runner, fp_error *error);

/* Starts sending a batch to an idle worker. */
void fp_worker_assign(fp_worker *worker, fp_batch *batch);

typedef enum { FP_WORKER_BUSY, FP_WORKER_DONE, FP_WORKER_DEAD } fp_worker_news;

/* Moves what bytes it can without blocking. Once it is done, the batch has its results. */
fp_worker_news fp_worker_transfer(fp_worker *worker);

/* Closes the socket, which ends an idle worker, and kills a busy one. It does not wait: a process
 * that is stuck on a dead mount cannot be killed. */
void fp_worker_dismiss(fp_worker *worker);

/* After its socket has closed: waits a moment for its end, and says why that came. */
void fp_worker_explain_death(fp_worker *worker, fp_error *why);

/* What a worker does with a batch. */
void fp_worker_run_batch(fp_runner *runner, fp_batch *batch, atomic_int *item);

#endif
