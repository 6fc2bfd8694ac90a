#include "job/pool/worker.h"

#include <errno.h>
#include <math.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "job/os/signals.h"
#include "lib/util/clock.h"
#include "text/files.h"

enum { SOCKET_BYTES = 2 << 20 };
static const double longest_exit_seconds = 2, usual_exit_seconds = 0.5, longest_watch_step = 0.5;

static void pause_briefly(void) {
    nanosleep(&(struct timespec){.tv_nsec = 100000}, NULL);
}

static bool start(fp_worker *worker, fp_error *error) {
    int ends[2], size = SOCKET_BYTES;
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
        return fp_fatal(error, "cannot start a worker: %s; try fewer --jobs", strerror(errno));
    for (int end = 0; end < 2; end++)
        setsockopt(ends[end], SOL_SOCKET, SO_SNDBUF, &size, sizeof size);

    size_t place = worker->number * FP_VITALS_A_WORKER + worker->starts++ % FP_VITALS_A_WORKER;
    worker->pid = fp_fork_server_fork(worker->server, place, ends[1], error);
    close(ends[1]);
    if (!worker->pid) {
        close(ends[0]);
        return false;
    }
    worker->socket = ends[0];
    worker->vitals = &worker->server->vitals[place];
    return true;
}

static void expect(fp_worker *worker, int stage, struct iovec first, struct iovec second) {
    memset(worker->left, 0, sizeof worker->left);
    worker->stage = stage;
    worker->left[0] = first;
    worker->left[1] = second;
}

bool fp_worker_assign(fp_worker *worker, fp_batch *batch, fp_error *error) {
    if (!worker->vitals && !start(worker, error))
        return false;
    worker->batch = batch;
    worker->vitals->item = -1;
    worker->silent_seconds = 0;
    worker->watched_at = fp_now();
    worker->header =
        (fp_batch_header){.kind = batch->kind, .size = batch->items.size, .count = batch->count};
    expect(worker, FP_SENDING, (struct iovec){&worker->header, sizeof worker->header},
           (struct iovec){batch->items.data, batch->items.size});
    return true;
}

struct pollfd fp_worker_poll(const fp_worker *worker) {
    bool is_sending = worker->batch && worker->stage == FP_SENDING;
    return (struct pollfd){.fd = worker->vitals ? worker->socket : -1,
                           .events = is_sending ? POLLOUT : POLLIN};
}

static void expect_parts(fp_worker *worker) {
    fp_results *results = &worker->batch->results;
    worker->stage = FP_RECEIVING;
    for (int part = 0; part < FP_PART_COUNT; part++) {
        size_t size = results->summary.sizes[part];
        results->parts[part].size = 0;
        worker->left[part] =
            (struct iovec){size ? fp_buffer_room(&results->parts[part], size) : NULL, size};
        results->parts[part].size = size;
    }
}

fp_worker_news fp_worker_transfer(fp_worker *worker) {
    if (!worker->batch)
        return FP_WORKER_DEAD; /* an idle one has nothing else to say */
    for (;;) {
        struct msghdr message = {.msg_iov = worker->left, .msg_iovlen = FP_PART_COUNT};
        ssize_t moved = worker->stage == FP_SENDING
                            ? sendmsg(worker->socket, &message, MSG_DONTWAIT)
                            : recvmsg(worker->socket, &message, MSG_DONTWAIT);
        if (moved <= 0)
            return moved && (errno == EAGAIN || errno == EINTR) ? FP_WORKER_BUSY : FP_WORKER_DEAD;
        worker->silent_seconds = 0;
        if (!fp_advance(worker->left, FP_PART_COUNT, (size_t)moved))
            return FP_WORKER_BUSY;
        if (worker->stage == FP_SENDING) {
            fp_summary *summary = &worker->batch->results.summary;
            expect(worker, FP_AWAITING_SUMMARY, (struct iovec){summary, sizeof *summary},
                   (struct iovec){0});
            return FP_WORKER_BUSY;
        }
        if (worker->stage == FP_AWAITING_SUMMARY)
            expect_parts(worker);
        if (fp_advance(worker->left, FP_PART_COUNT, 0))
            return FP_WORKER_DONE;
    }
}

/* Silence is counted in short steps, so that a suspended job does not wake up to timeouts. */
bool fp_worker_timed_out(fp_worker *worker, double timeout_seconds, fp_error *why) {
    double now = fp_now();
    unsigned beats = worker->vitals->beats;
    if (beats == worker->beats_seen)
        worker->silent_seconds += fmin(now - worker->watched_at, longest_watch_step);
    else
        worker->silent_seconds = 0;
    worker->beats_seen = beats;
    worker->watched_at = now;
    if (worker->silent_seconds <= timeout_seconds)
        return false;
    fp_error_set(why, FP_TIMEOUT, "no progress for %g seconds", timeout_seconds);
    return true;
}

void fp_worker_explain_death(fp_worker *worker, fp_error *why) {
    double since = fp_now();
    int status = 0;
    pid_t ended;
    while (!(ended = waitpid(worker->pid, &status, WNOHANG)) &&
           fp_now() < since + longest_exit_seconds)
        pause_briefly();
    fp_error_set(why, FP_CRASHED, "it killed its worker twice");
    if (ended <= 0)
        return;
    worker->pid = 0;
    if (WIFEXITED(status) && WEXITSTATUS(status) == FP_EXIT_OUT_OF_MEMORY)
        fp_error_set(why, FP_UNREADABLE, FP_OUT_OF_MEMORY);
    else if (WIFEXITED(status))
        fp_error_append(why, ", with exit status %d", WEXITSTATUS(status));
    else if (WTERMSIG(status) == SIGKILL)
        fp_error_append(why, ", with SIGKILL, which the kernel sends a job that is out of memory");
    else
        fp_error_append(why, ", with %s", fp_signal_name(WTERMSIG(status)));
}

static void reap(fp_worker *worker) {
    fp_ints *pids = &worker->unreaped;
    for (size_t i = pids->count; i--;)
        if (waitpid((pid_t)pids->at[i], NULL, WNOHANG))
            pids->at[i] = pids->at[--pids->count];
}

void fp_worker_dismiss(fp_worker *worker) {
    if (!worker->vitals)
        return;
    if (worker->pid && worker->batch)
        kill(worker->pid, SIGKILL);
    close(worker->socket);
    if (worker->pid)
        fp_ints_add(&worker->unreaped, worker->pid);
    worker->vitals = NULL;
    worker->batch = NULL;
    reap(worker);
}

void fp_workers_stop(fp_worker *workers, size_t count) {
    for (size_t i = 0; i < count; i++)
        fp_worker_dismiss(&workers[i]);
    double since = fp_now();
    for (fp_worker *worker = workers; worker < workers + count; worker++) {
        for (reap(worker); worker->unreaped.count; reap(worker)) {
            /* One that was stopped does not see its socket close. */
            double waited = fp_now() - since;
            for (size_t i = 0; waited > usual_exit_seconds && i < worker->unreaped.count; i++)
                kill((pid_t)worker->unreaped.at[i], SIGKILL);
            if (waited > longest_exit_seconds)
                break;
            pause_briefly();
        }
        fp_ints_free(&worker->unreaped);
    }
}
