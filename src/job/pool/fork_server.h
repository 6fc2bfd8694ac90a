/* A process with one thread that forks every worker, so that none inherits a lock that another
 * thread of the supervisor holds. The workers become the supervisor's own children: it learns how
 * they end, and they outlive the server. */
#ifndef FP_JOB_POOL_FORK_SERVER_H
#define FP_JOB_POOL_FORK_SERVER_H

#include <pthread.h>

#include "job/pool/protocol.h"
#include "job/pool/runner.h"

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

#endif
