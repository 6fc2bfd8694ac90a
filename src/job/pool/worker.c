#include "job/pool/worker.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "job/os/process.h"
#include "job/os/signals.h"
#include "lib/remote/remote.h"
#include "lib/util/clock.h"
#include "text/buffer.h"
#include "text/files.h"

enum { SOCKET_BYTES = 2 << 20 };

/* A killed process may run on for a moment, so its successor gets the worker's other slot. */
enum { SLOTS_PER_WORKER = 2 };

static const double usual_exit_seconds = 0.5, longest_exit_seconds = 2;

/* Takes `moved` bytes off the front of the pieces. Returns whether nothing is left. */
static bool advance(struct iovec *pieces, size_t count, size_t moved) {
    size_t left = 0;
    for (struct iovec *piece = pieces; piece < pieces + count; piece++) {
        size_t taken = FP_MIN(moved, piece->iov_len);
        if (taken)
            piece->iov_base = (char *)piece->iov_base + taken;
        piece->iov_len -= taken;
        moved -= taken;
        left += piece->iov_len;
    }
    return !left;
}

static struct iovec piece_of(void *data, size_t size) {
    return (struct iovec){.iov_base = data, .iov_len = size};
}

/* Inside a worker */

static bool count_heartbeat(void *context) {
    atomic_uint *heartbeats = context;
    unsigned before = atomic_load_explicit(heartbeats, memory_order_relaxed);
    atomic_store_explicit(heartbeats, before + 1, memory_order_relaxed);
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
    struct iovec pieces[1 + FP_PART_COUNT] = {piece_of(&results->summary, sizeof results->summary)};
    for (int part = 0; part < FP_PART_COUNT; part++) {
        results->summary.sizes[part] = results->parts[part].size;
        pieces[1 + part] = piece_of(results->parts[part].data, results->parts[part].size);
    }
    for (;;) {
        ssize_t sent = writev(socket, pieces, FP_COUNT(pieces));
        if (sent < 0 && errno != EINTR)
            return false;
        if (sent > 0 && advance(pieces, FP_COUNT(pieces), (size_t)sent))
            return true;
    }
}

static bool has_hung_up(int socket) {
    return poll(&(struct pollfd){.fd = socket}, 1, 0) != 0;
}

/* Runs batches until the socket closes. */
static _Noreturn void run_worker(int socket, fp_worker_slot *slot, fp_runner *runner) {
    fp_opener *opener = &runner->reader.opener;
    opener->heartbeat = (fp_heartbeat){.call = count_heartbeat, .context = &slot->heartbeats};
    if (opener->remote)
        fp_remote_serve_job(opener->remote, opener->heartbeat);
    fp_batch batch = {0};
    if (!receive_batch(socket, &batch))
        _exit(0);
    /* Only the first batch shows that the supervisor has become the parent. It may have died since
     * it sent the batch. */
    fp_die_with_parent();
    if (has_hung_up(socket))
        _exit(0);
    do
        fp_batch_run(&batch, runner, &slot->item);
    while (send_results(socket, &batch.results) && receive_batch(socket, &batch));
    _exit(0);
}

/* The fork server */

/* Asks for a worker: the index of its slot, with its socket attached. It must not move. */
typedef struct {
    size_t slot;
    struct iovec body;
    struct msghdr message;
    _Alignas(struct cmsghdr) char attachment[CMSG_SPACE(sizeof(int))];
} fork_request;

static void init_fork_request(fork_request *request) {
    *request = (fork_request){.body = piece_of(&request->slot, sizeof request->slot),
                              .message = {.msg_iov = &request->body,
                                          .msg_iovlen = 1,
                                          .msg_control = request->attachment,
                                          .msg_controllen = sizeof request->attachment}};
}

static bool send_fork_request(int server, size_t slot, int socket) {
    fork_request request;
    init_fork_request(&request);
    request.slot = slot;
    struct cmsghdr *header = (struct cmsghdr *)request.attachment;
    header->cmsg_level = SOL_SOCKET;
    header->cmsg_type = SCM_RIGHTS;
    header->cmsg_len = CMSG_LEN(sizeof socket);
    memcpy(CMSG_DATA(header), &socket, sizeof socket);
    return sendmsg(server, &request.message, 0) > 0;
}

static bool receive_fork_request(int supervisor, size_t *slot, int *socket) {
    fork_request request;
    init_fork_request(&request);
    if (recvmsg(supervisor, &request.message, MSG_CMSG_CLOEXEC) <= 0)
        return false;
    if (!request.message.msg_controllen)
        return false;
    *slot = request.slot;
    memcpy(socket, CMSG_DATA((struct cmsghdr *)request.attachment), sizeof *socket);
    return true;
}

/* Forks twice. The process in the middle exits at once, so the supervisor adopts the worker. */
static void fork_worker(int supervisor, int socket, fp_worker_slot *slot, fp_runner *runner) {
    pid_t middle = fork();
    if (middle < 0)
        slot->pid = -errno;
    if (middle > 0)
        waitpid(middle, NULL, 0);
    if (middle)
        return;

    close(supervisor);
    pid_t worker = fork();
    if (!worker)
        run_worker(socket, slot, runner);
    slot->pid = worker < 0 ? -errno : worker;
    _exit(0);
}

/* A worker that held the supervisor's descriptors would keep its pipes open. The standard streams
 * become /dev/null, since some decoders print without going through libav's log. */
static void close_inherited_descriptors(int kept, int highest, const fp_runner *runner) {
    int of_task = runner->task->descriptor ? *runner->task->descriptor : -1;
    int of_remote = fp_remote_descriptor(runner->reader.opener.remote);
    for (int descriptor = STDERR_FILENO + 1; descriptor <= highest; descriptor++)
        if (descriptor != kept && descriptor != of_task && descriptor != of_remote)
            close(descriptor);
    int null = open("/dev/null", O_RDWR);
    for (int descriptor = 0; null >= 0 && descriptor <= STDERR_FILENO; descriptor++)
        dup2(null, descriptor);
}

/* Answers each request with one byte, once the worker's slot has its pid. */
static _Noreturn void run_fork_server(int supervisor, fp_worker_slot *slots, fp_runner *runner) {
    size_t slot;
    int socket;
    while (receive_fork_request(supervisor, &slot, &socket)) {
        fork_worker(supervisor, socket, &slots[slot], runner);
        close(socket);
        if (!fp_write_all(supervisor, "", 1))
            break;
    }
    _exit(0);
}

static bool fail_to_start(int failure, fp_error *error) {
    return fp_fatal(error, "cannot start a worker: %s; try fewer --jobs", strerror(failure));
}

bool fp_fork_server_start(fp_fork_server *server, size_t worker_count, fp_runner *runner,
                          fp_error *error) {
    size_t slot_count = worker_count * SLOTS_PER_WORKER;
    void *slots = mmap(NULL, slot_count * sizeof *server->slots, PROT_READ | PROT_WRITE,
                       MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    int ends[2];
    if (slots == MAP_FAILED || socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends))
        return fail_to_start(errno, error);
    *server = (fp_fork_server){.socket = ends[0], .slots = slots, .slot_count = slot_count};
    pthread_mutex_init(&server->lock, NULL);

    fp_adopt_orphans();
    pid_t supervisor = getpid();
    server->pid = fork();
    if (!server->pid) {
        if (!fp_die_with_parent() || getppid() != supervisor)
            _exit(1);
        fp_signals_ignore();
        close_inherited_descriptors(ends[1], FP_MAX(ends[0], ends[1]), runner);
        run_fork_server(ends[1], server->slots, runner);
    }
    int failure = errno;
    close(ends[1]);
    return server->pid > 0 || fail_to_start(failure, error);
}

/* Waits in many short steps, so that the time during which a job is suspended does not count. */
static bool await_fork(int server) {
    enum { STEP_MILLISECONDS = 100, MOST_STEPS = 300 };
    struct pollfd answer = {.fd = server, .events = POLLIN};
    char done;
    for (int step = 0; step < MOST_STEPS && !fp_stop_signal(); step++)
        if (poll(&answer, 1, STEP_MILLISECONDS) > 0)
            return fp_read_all(server, &done, 1);
    shutdown(server, SHUT_RDWR); /* a late answer must not be taken for the next one */
    return false;
}

/* On success, the slot has the pid of a new worker that serves `socket`. */
static bool request_fork(fp_fork_server *server, size_t slot, int socket, fp_error *error) {
    atomic_int *pid = &server->slots[slot].pid;
    *pid = -ECHILD;
    pthread_mutex_lock(&server->lock);
    bool answered = send_fork_request(server->socket, slot, socket) && await_fork(server->socket);
    pthread_mutex_unlock(&server->lock);
    if (!answered)
        return fp_fatal(error,
                        "cannot start a worker: the process that forks them was killed or stopped");
    return *pid > 0 || fail_to_start(-*pid, error);
}

void fp_fork_server_stop(fp_fork_server *server) {
    if (!server->slots)
        return;
    close(server->socket);
    if (server->pid > 0) {
        kill(server->pid, SIGKILL);
        waitpid(server->pid, NULL, 0);
    }
    munmap(server->slots, server->slot_count * sizeof *server->slots);
    pthread_mutex_destroy(&server->lock);
}

/* The supervisor's end of a worker */

static bool start_process(fp_worker *worker, fp_error *error) {
    int ends[2], size = SOCKET_BYTES;
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
        return fail_to_start(errno, error);
    for (int end = 0; end < 2; end++)
        setsockopt(ends[end], SOL_SOCKET, SO_SNDBUF, &size, sizeof size);

    size_t slot = worker->number * SLOTS_PER_WORKER + worker->start_count++ % SLOTS_PER_WORKER;
    bool ok = request_fork(worker->server, slot, ends[1], error);
    close(ends[1]);
    if (!ok) {
        close(ends[0]);
        return false;
    }
    worker->socket = ends[0];
    worker->slot = &worker->server->slots[slot];
    worker->pid = worker->slot->pid;
    return true;
}

bool fp_worker_assign(fp_worker *worker, fp_batch *batch, fp_error *error) {
    if (!worker->slot && !start_process(worker, error))
        return false;
    worker->batch = batch;
    worker->slot->item = -1;
    worker->silent_seconds = 0;
    worker->checked_at = fp_now();
    worker->header =
        (fp_batch_header){.kind = batch->kind, .size = batch->items.size, .count = batch->count};
    worker->stage = FP_SENDING_BATCH;
    memset(worker->remaining, 0, sizeof worker->remaining);
    worker->remaining[0] = piece_of(&worker->header, sizeof worker->header);
    worker->remaining[1] = piece_of(batch->items.data, batch->items.size);
    return true;
}

struct pollfd fp_worker_poll(const fp_worker *worker) {
    bool is_sending = worker->batch && worker->stage == FP_SENDING_BATCH;
    return (struct pollfd){.fd = worker->slot ? worker->socket : -1,
                           .events = is_sending ? POLLOUT : POLLIN};
}

static void expect_summary(fp_worker *worker) {
    fp_summary *summary = &worker->batch->results.summary;
    worker->stage = FP_RECEIVING_SUMMARY;
    worker->remaining[0] = piece_of(summary, sizeof *summary);
}

static void expect_parts(fp_worker *worker) {
    fp_results *results = &worker->batch->results;
    worker->stage = FP_RECEIVING_PARTS;
    for (int part = 0; part < FP_PART_COUNT; part++) {
        fp_buffer *buffer = &results->parts[part];
        size_t size = results->summary.sizes[part];
        buffer->size = 0;
        worker->remaining[part] = piece_of(size ? fp_buffer_room(buffer, size) : NULL, size);
        buffer->size = size;
    }
}

fp_worker_status fp_worker_transfer(fp_worker *worker) {
    if (!worker->batch)
        return FP_WORKER_DEAD; /* an idle worker's socket is ready only once it has closed */
    for (;;) {
        struct msghdr message = {.msg_iov = worker->remaining, .msg_iovlen = FP_PART_COUNT};
        ssize_t moved = worker->stage == FP_SENDING_BATCH
                            ? sendmsg(worker->socket, &message, MSG_DONTWAIT)
                            : recvmsg(worker->socket, &message, MSG_DONTWAIT);
        if (moved < 0 && (errno == EAGAIN || errno == EINTR))
            return FP_WORKER_BUSY;
        if (moved <= 0)
            return FP_WORKER_DEAD;
        worker->silent_seconds = 0;
        if (!advance(worker->remaining, FP_PART_COUNT, (size_t)moved))
            return FP_WORKER_BUSY;
        if (worker->stage == FP_SENDING_BATCH) {
            expect_summary(worker);
            return FP_WORKER_BUSY;
        }
        if (worker->stage == FP_RECEIVING_SUMMARY)
            expect_parts(worker);
        if (advance(worker->remaining, FP_PART_COUNT, 0))
            return FP_WORKER_DONE;
    }
}

bool fp_worker_timed_out(fp_worker *worker, double timeout_seconds, fp_error *why) {
    /* One call counts no more than this, so that a suspended job does not wake up to timeouts. */
    const double longest_step_seconds = 0.5;
    double now = fp_now();
    unsigned heartbeats = worker->slot->heartbeats;
    if (heartbeats == worker->heartbeats_seen)
        worker->silent_seconds += fmin(now - worker->checked_at, longest_step_seconds);
    else
        worker->silent_seconds = 0;
    worker->heartbeats_seen = heartbeats;
    worker->checked_at = now;
    if (worker->silent_seconds <= timeout_seconds)
        return false;
    fp_error_set(why, FP_TIMEOUT, "no progress for %g seconds", timeout_seconds);
    return true;
}

static void pause_briefly(void) {
    nanosleep(&(struct timespec){.tv_nsec = 100000}, NULL);
}

static bool await_exit(pid_t pid, int *status) {
    double deadline = fp_now() + longest_exit_seconds;
    for (;; pause_briefly()) {
        pid_t ended = waitpid(pid, status, WNOHANG);
        if (ended || fp_now() >= deadline)
            return ended > 0;
    }
}

void fp_worker_explain_death(fp_worker *worker, fp_error *why) {
    int status = 0;
    /* Users see this message only after the second try. */
    fp_error_set(why, FP_CRASHED, "it killed its worker twice");
    if (!await_exit(worker->pid, &status))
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

void fp_worker_close(fp_worker *worker) {
    if (!worker->slot)
        return;
    if (worker->pid && worker->batch)
        kill(worker->pid, SIGKILL);
    close(worker->socket);
    if (worker->pid)
        fp_ints_add(&worker->unreaped, worker->pid);
    worker->slot = NULL;
    worker->batch = NULL;
    reap(worker);
}

void fp_workers_stop(fp_worker *workers, size_t count) {
    for (size_t i = 0; i < count; i++)
        fp_worker_close(&workers[i]);
    double start = fp_now();
    for (fp_worker *worker = workers; worker < workers + count; worker++) {
        for (reap(worker); worker->unreaped.count; reap(worker)) {
            /* A process that got SIGSTOP does not see its socket close, and must be killed. */
            double waited = fp_now() - start;
            for (size_t i = 0; waited > usual_exit_seconds && i < worker->unreaped.count; i++)
                kill((pid_t)worker->unreaped.at[i], SIGKILL);
            if (waited > longest_exit_seconds)
                break;
            pause_briefly();
        }
        fp_ints_free(&worker->unreaped);
    }
}
