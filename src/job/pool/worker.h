/* One worker process, from its caller's end. Demuxers and decoders do crash and hang on real
 * datasets, and a thread would take the run down with it. */
#ifndef FP_JOB_POOL_WORKER_H
#define FP_JOB_POOL_WORKER_H

#include <poll.h>

#include "job/pool/batch.h"
#include "job/pool/fork_server.h"
#include "job/pool/results.h"

/* A killed worker may run on for a moment, so the one after it gets other vitals. */
enum { FP_VITALS_A_WORKER = 2 };

/* Start with the first group set and the rest zeroed. One process after another fills it. */
typedef struct {
    fp_fork_server *server;
    size_t number; /* among the server's workers */

    fp_vitals *vitals; /* NULL while there is no process */
    pid_t pid;
    int socket;
    size_t starts;
    fp_ints unreaped; /* earlier processes that have not been seen to end */

    fp_batch *batch; /* NULL while it is idle */
    enum { FP_SENDING, FP_AWAITING_SUMMARY, FP_RECEIVING } stage;
    fp_batch_header header;
    struct iovec left[FP_PART_COUNT]; /* of the transfer under way */
    unsigned beats_seen;
    double silent_seconds, watched_at;
} fp_worker;

/* Starts sending a batch to an idle worker, whose process is started if it has none. */
bool fp_worker_assign(fp_worker *worker, fp_batch *batch, fp_error *error);

/* What to wait for before fp_worker_transfer. */
struct pollfd fp_worker_poll(const fp_worker *worker);

/* The status with which the program's memory handler must exit, so that a worker's death is
 * reported as such. It is also that of any run that could not finish. */
enum { FP_EXIT_OUT_OF_MEMORY = 2 };

typedef enum { FP_WORKER_BUSY, FP_WORKER_DONE, FP_WORKER_DEAD } fp_worker_news;

/* Moves what bytes it can without blocking. Once it is done, the batch has its results. */
fp_worker_news fp_worker_transfer(fp_worker *worker);

/* For a busy worker, several times a second: whether it has shown no progress for so long. */
bool fp_worker_timed_out(fp_worker *worker, double timeout_seconds, fp_error *why);

/* After its socket has closed: waits a moment for its end, and says why that came. */
void fp_worker_explain_death(fp_worker *worker, fp_error *why);

/* Closes the socket, which ends an idle process, and kills a busy one. It does not wait: a process
 * that is stuck on a dead mount cannot be killed. */
void fp_worker_dismiss(fp_worker *worker);

/* Dismisses them all, waits a moment for their ends, and frees them. */
void fp_workers_stop(fp_worker *workers, size_t count);

#endif
