#include "job/pool/worker.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "job/os/signals.h"
#include "lib/remote/remote.h"
#include "lib/util/clock.h"
#include "text/files.h"

static bool beat(void *context) {
    atomic_uint *beats = context;
    unsigned before = atomic_load_explicit(beats, memory_order_relaxed);
    atomic_store_explicit(beats, before + 1, memory_order_relaxed);
    return true;
}

static bool receive_batch(int socket, fp_batch *batch) {
    fp_batch_header header;
    if (!fp_read_all(socket, &header, sizeof header))
        return false;
    batch->kind = header.kind;
    batch->count = header.count;
    batch->items.size = 0;
    char *items = fp_buffer_room(&batch->items, header.size);
    batch->items.size = header.size;
    return fp_read_all(socket, items, header.size);
}

static bool send_results(int socket, fp_results *results) {
    struct iovec pieces[1 + FP_PART_COUNT] = {{&results->summary, sizeof results->summary}};
    for (int part = 0; part < FP_PART_COUNT; part++) {
        results->summary.sizes[part] = results->parts[part].size;
        pieces[1 + part] = (struct iovec){results->parts[part].data, results->parts[part].size};
    }
    for (;;) {
        ssize_t sent = writev(socket, pieces, FP_COUNT(pieces));
        if (sent < 0 && errno != EINTR)
            return false;
        if (sent > 0 && fp_advance(pieces, FP_COUNT(pieces), (size_t)sent))
            return true;
    }
}

/* The first batch shows that the supervisor has become the parent. False where it is gone. */
static bool die_with_supervisor(int socket) {
    struct pollfd end = {.fd = socket};
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    return poll(&end, 1, 0) == 0;
}

_Noreturn void fp_serve_batches(int socket, fp_vitals *vitals, fp_runner *runner) {
    fp_batch batch = {0};
    runner->reader.opener.heartbeat = (fp_heartbeat){.call = beat, .context = &vitals->beats};
    if (runner->reader.opener.remote)
        fp_remote_serve_job(runner->reader.opener.remote, runner->reader.opener.heartbeat);
    bool has_batch = receive_batch(socket, &batch) && die_with_supervisor(socket);
    while (has_batch) {
        fp_batch_run(&batch, runner, &vitals->item);
        has_batch = send_results(socket, &batch.results) && receive_batch(socket, &batch);
    }
    _exit(0);
}

/* The wait for an answer is counted in steps, so that a suspended job does not run out of it. */
enum { STEP_MILLISECONDS = 100, MOST_STEPS = 300 };

/* A place among the vitals, with the worker's socket attached. It must not move. */
typedef struct {
    size_t place;
    struct iovec body;
    struct msghdr message;
    _Alignas(struct cmsghdr) char attachment[CMSG_SPACE(sizeof(int))];
} request;

static void prepare(request *r) {
    *r = (request){.body = {.iov_base = &r->place, .iov_len = sizeof r->place},
                   .message = {.msg_iov = &r->body,
                               .msg_iovlen = 1,
                               .msg_control = r->attachment,
                               .msg_controllen = sizeof r->attachment}};
}

static bool send_request(int server, size_t place, int socket) {
    request r;
    prepare(&r);
    r.place = place;
    struct cmsghdr *header = (struct cmsghdr *)r.attachment;
    header->cmsg_level = SOL_SOCKET;
    header->cmsg_type = SCM_RIGHTS;
    header->cmsg_len = CMSG_LEN(sizeof socket);
    memcpy(CMSG_DATA(header), &socket, sizeof socket);
    return sendmsg(server, &r.message, 0) > 0;
}

static bool receive_request(int supervisor, size_t *place, int *socket) {
    request r;
    prepare(&r);
    if (recvmsg(supervisor, &r.message, MSG_CMSG_CLOEXEC) <= 0 || !r.message.msg_controllen)
        return false;
    *place = r.place;
    memcpy(socket, CMSG_DATA((struct cmsghdr *)r.attachment), sizeof *socket);
    return true;
}

/* Through a process that ends at once, which leaves the worker to the supervisor. */
static void fork_worker(int supervisor, int socket, fp_vitals *vitals, fp_runner *runner) {
    pid_t between = fork();
    if (between < 0)
        vitals->pid = -errno;
    if (between > 0)
        waitpid(between, NULL, 0);
    if (between)
        return;

    close(supervisor);
    pid_t worker = fork();
    if (!worker)
        fp_serve_batches(socket, vitals, runner);
    vitals->pid = worker < 0 ? -errno : worker;
    _exit(0);
}

/* Holding the supervisor's descriptors would keep its pipes open.
 * Some decoders also print past libav's log. */
static void drop_descriptors(int kept, int highest, const fp_runner *runner) {
    int tasks_own = runner->task->descriptor ? *runner->task->descriptor : -1;
    int remotes_own = fp_remote_descriptor(runner->reader.opener.remote);
    for (int descriptor = STDERR_FILENO + 1; descriptor <= highest; descriptor++)
        if (descriptor != kept && descriptor != tasks_own && descriptor != remotes_own)
            close(descriptor);
    int null = open("/dev/null", O_RDWR);
    for (int descriptor = 0; null >= 0 && descriptor <= STDERR_FILENO; descriptor++)
        dup2(null, descriptor);
}

static _Noreturn void serve(int supervisor, fp_vitals *vitals, fp_runner *runner) {
    size_t place;
    int socket;
    while (receive_request(supervisor, &place, &socket)) {
        fork_worker(supervisor, socket, &vitals[place], runner);
        close(socket);
        if (!fp_write_all(supervisor, "", 1))
            break;
    }
    _exit(0);
}

static bool fail_to_start(int failure, fp_error *error) {
    return fp_fatal(error, "cannot start a worker: %s; try fewer --jobs", strerror(failure));
}

bool fp_fork_server_start(fp_fork_server *server, size_t vitals_count, fp_runner *runner,
                          fp_error *error) {
    void *shared = mmap(NULL, vitals_count * sizeof *server->vitals, PROT_READ | PROT_WRITE,
                        MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    int ends[2];
    if (shared == MAP_FAILED || socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends))
        return fail_to_start(errno, error);
    *server = (fp_fork_server){.socket = ends[0], .vitals = shared, .vitals_count = vitals_count};
    pthread_mutex_init(&server->lock, NULL);

    /* A sandbox that lacks this costs only the signal's name in the message about a crash. */
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    pid_t supervisor = getpid();
    server->pid = fork();
    if (!server->pid) {
        if (prctl(PR_SET_PDEATHSIG, SIGKILL) || getppid() != supervisor)
            _exit(1);
        fp_signals_ignore();
        drop_descriptors(ends[1], FP_MAX(ends[0], ends[1]), runner);
        serve(ends[1], server->vitals, runner);
    }
    int failure = errno;
    close(ends[1]);
    return server->pid > 0 || fail_to_start(failure, error);
}

static bool await_answer(int server) {
    struct pollfd answer = {.fd = server, .events = POLLIN};
    char done;
    for (int step = 0; step < MOST_STEPS && !fp_stop_signal(); step++)
        if (poll(&answer, 1, STEP_MILLISECONDS) > 0)
            return fp_read_all(server, &done, 1);
    shutdown(server, SHUT_RDWR); /* a late answer must not pass for the next one */
    return false;
}

pid_t fp_fork_server_fork(fp_fork_server *server, size_t place, int socket, fp_error *error) {
    fp_vitals *vitals = &server->vitals[place];
    vitals->pid = -ECHILD;
    pthread_mutex_lock(&server->lock);
    bool answered = send_request(server->socket, place, socket) && await_answer(server->socket);
    pthread_mutex_unlock(&server->lock);
    if (!answered)
        fp_error_set(error, FP_FATAL,
                     "cannot start a worker: the process that forks them was killed or stopped");
    else if (vitals->pid < 0)
        fail_to_start(-vitals->pid, error);
    else
        return vitals->pid;
    return 0;
}

void fp_fork_server_stop(fp_fork_server *server) {
    if (!server->vitals)
        return;
    close(server->socket);
    if (server->pid > 0) {
        kill(server->pid, SIGKILL);
        waitpid(server->pid, NULL, 0);
    }
    munmap(server->vitals, server->vitals_count * sizeof *server->vitals);
    pthread_mutex_destroy(&server->lock);
}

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
