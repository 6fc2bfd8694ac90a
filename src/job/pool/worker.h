/* What passes between a worker and its caller: a header and a batch's items one way, and a summary
 * and the results' parts the other. */
#ifndef FP_JOB_POOL_WORKER_H
#define FP_JOB_POOL_WORKER_H

#include <poll.h>
#include <pthread.h>
#include <sys/uio.h>

#include "job/pool/batch.h"

typedef struct {
    fp_batch_kind kind;
    size_t size, count;
} fp_batch_header;

/* Memory that both processes share. Each has a cache line to itself, since it is written often. */
typedef struct {
    _Alignas(64) atomic_int item; /* of the batch; -1 while it is at none */
    atomic_uint beats;
    atomic_int pid; /* or a negated errno, where it could not be forked */
} fp_vitals;

/* Takes the bytes that have been moved off the pieces. Returns whether nothing is left. */
static inline bool fp_advance(struct iovec *pieces, size_t count, size_t moved) {
    size_t left = 0;
    for (size_t i = 0; i < count; i++) {
        size_t taken = FP_MIN(moved, pieces[i].iov_len);
        if (taken)
            pieces[i] =
                (struct iovec){(char *)pieces[i].iov_base + taken, pieces[i].iov_len - taken};
        moved -= taken;
        left += pieces[i].iov_len;
    }
    return !left;
}

/* A worker's own end of its socket. */

/* Runs batches until the socket closes. */
_Noreturn void fp_serve_batches(int socket, fp_vitals *vitals, fp_runner *runner);

/* A process with one thread that forks every worker, so that none inherits a lock that another
 * thread of the supervisor holds. The workers become the supervisor's own children: it learns how
 * they end, and they outlive the server. */

/* Start with a zeroed one. */
typedef struct {
    pid_t pid;
    int socket;
    pthread_mutex_t lock; /* one request at a time */
    fp_vitals *vitals;    /* shared with all workers */
    size_t vitals_count;
} fp_fork_server;

/* Before any thread starts. Workers get the process's memory, and so the runner, as it is now. */
bool fp_fork_server_start(fp_fork_server *server, size_t vitals_count, fp_runner *runner,
                          fp_error *error);

/* From any thread: starts a worker that serves `socket`, with the vitals at a place. Returns its
 * pid, or 0. */
pid_t fp_fork_server_fork(fp_fork_server *server, size_t place, int socket, fp_error *error);

/* Also takes one that was not started. */
void fp_fork_server_stop(fp_fork_server *server);

/* One worker process, from its caller's end. Demuxers and decoders do crash and hang on real
 * datasets, and a thread would take the run down with it. */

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
