/* Worker processes: how they are started, and how batches and results pass to and from them.
 *
 * Each worker has a socket. It receives a header and a batch's items, and sends back a summary and
 * the results' parts. It also writes a heartbeat and its current item to a slot of shared memory,
 * so that a hang can be noticed and a crash traced to one input.
 *
 * A fork server, a process with only one thread, forks all workers. If the supervisor forked them,
 * one could inherit a lock that another thread holds. The workers then become the supervisor's own
 * children, so it learns how they end, and they outlive the server. */
#ifndef FP_JOB_POOL_WORKER_H
#define FP_JOB_POOL_WORKER_H

#include <poll.h>
#include <pthread.h>
#include <sys/uio.h>

#include "job/pool/batch.h"

/* The program's out-of-memory handler must exit with this status, so that a worker's death is
 * reported as such. It is also the status of any run that could not finish. */
enum { FP_EXIT_OUT_OF_MEMORY = 2 };

/* Shared with one worker. It has a cache line to itself, since it is written often. */
typedef struct {
    _Alignas(64) atomic_int item; /* the index in the batch of the current item, or -1 */
    atomic_uint heartbeats;
    atomic_int pid; /* or a negated errno, if the fork failed */
} fp_worker_slot;

/* Start with a zeroed one. */
typedef struct {
    pid_t pid;
    int socket;
    pthread_mutex_t lock;  /* allows one request at a time */
    fp_worker_slot *slots; /* NULL until it is started */
    size_t slot_count;
} fp_fork_server;

/* Call it before any thread starts. Workers get the process's memory, and so the runner, as it is
 * now. Their numbers must be below `worker_count`. */
bool fp_fork_server_start(fp_fork_server *server, size_t worker_count, fp_runner *runner,
                          fp_error *error);

/* Does nothing if the server was not started. */
void fp_fork_server_stop(fp_fork_server *server);

typedef struct {
    fp_batch_kind kind;
    size_t size, count; /* of the items, in bytes and in number */
} fp_batch_header;

/* The supervisor's handle on a worker. When the process dies, the next batch starts another. Set
 * the first group of members and zero the rest. */
typedef struct {
    fp_fork_server *server;
    size_t number; /* unique among the server's workers */

    fp_worker_slot *slot; /* NULL while there is no process */
    pid_t pid;
    int socket;
    size_t start_count;
    fp_ints unreaped; /* earlier processes that have not been seen to end */

    fp_batch *batch; /* NULL while the worker is idle */
    enum { FP_SENDING_BATCH, FP_RECEIVING_SUMMARY, FP_RECEIVING_PARTS } stage;
    fp_batch_header header;
    struct iovec remaining[FP_PART_COUNT]; /* the bytes that this stage has yet to move */
    unsigned heartbeats_seen;
    double silent_seconds, checked_at;
} fp_worker;

/* Gives a batch to an idle worker, and starts its process if it has none. fp_worker_transfer then
 * sends the batch. Any thread may call it. */
bool fp_worker_assign(fp_worker *worker, fp_batch *batch, fp_error *error);

/* What to poll for before fp_worker_transfer. */
struct pollfd fp_worker_poll(const fp_worker *worker);

typedef enum { FP_WORKER_BUSY, FP_WORKER_DONE, FP_WORKER_DEAD } fp_worker_status;

/* Sends or receives as much as it can without blocking. After FP_WORKER_DONE the batch has its
 * results, and the caller makes the worker idle by setting `batch` to NULL. */
fp_worker_status fp_worker_transfer(fp_worker *worker);

/* Whether a busy worker has been without a heartbeat for too long. Call it several times a
 * second. */
bool fp_worker_timed_out(fp_worker *worker, double timeout_seconds, fp_error *why);

/* After FP_WORKER_DEAD: waits briefly for the exit status, and describes it in *why. */
void fp_worker_explain_death(fp_worker *worker, fp_error *why);

/* Closes the socket, which makes an idle process exit, and kills a busy process. It does not wait
 * for either, since a process that is stuck on a dead mount cannot be killed. */
void fp_worker_close(fp_worker *worker);

/* Closes all the workers, waits briefly for their processes, and frees their memory. */
void fp_workers_stop(fp_worker *workers, size_t count);

#endif
