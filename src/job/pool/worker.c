#include "job/pool/worker.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "job/system/signals.h"
#include "lib/util/clock.h"

enum { SOCKET_BYTES = 2 << 20 };
static const double longest_exit_seconds = 2;

void fp_worker_run_batch(fp_runner *runner, fp_batch *batch, atomic_int *item) {
    if (batch->count) {
        fp_runner_run(runner, &batch->items, item, &batch->results);
        return;
    }
    *item = 0;
    fp_check_mount(&batch->items, &batch->results);
}

/* Returns whether nothing is left. */
static bool advance(struct iovec *pieces, size_t count, size_t moved) {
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

static bool send_results(int socket, fp_results *results) {
    struct iovec pieces[1 + FP_PART_COUNT] = {{&results->summary, sizeof results->summary}};
    for (int part = 0; part < FP_PART_COUNT; part++) {
        results->summary.sizes[part] = results->parts[part].size;
        pieces[1 + part] = (struct iovec){results->parts[part].data, results->parts[part].size};
    }
    for (ssize_t sent = 0; !advance(pieces, FP_COUNT(pieces), (size_t)FP_MAX(sent, 0));)
        if ((sent = writev(socket, pieces, FP_COUNT(pieces))) < 0 && errno != EINTR)
            return false;
    return true;
}

/* Holding the supervisor's descriptors would keep its pipes, and other workers' sockets, open.
 * Some decoders also print past libav's log. */
static void drop_descriptors(int kept, int highest) {
    for (int descriptor = STDERR_FILENO + 1; descriptor <= highest; descriptor++)
        if (descriptor != kept)
            close(descriptor);
    int null = open("/dev/null", O_RDWR);
    for (int descriptor = 0; null >= 0 && descriptor <= STDERR_FILENO; descriptor++)
        dup2(null, descriptor);
}

static _Noreturn void serve(int socket, fp_vitals *vitals, fp_runner *runner) {
    fp_batch batch = {0};
    fp_heartbeat_into(&vitals->beats);
    for (fp_order_header header; fp_read_all(socket, &header, sizeof header);) {
        batch.items.size = 0;
        if (!fp_read_all(socket, fp_buffer_room(&batch.items, header.size), header.size))
            break;
        batch.items.size = header.size;
        batch.count = header.count;
        fp_worker_run_batch(runner, &batch, &vitals->item);
        if (!send_results(socket, &batch.results))
            break;
    }
    _exit(0);
}

bool fp_worker_start(fp_worker *worker, fp_runner *runner, fp_error *error) {
    static int highest_descriptor;
    int ends[2], size = SOCKET_BYTES;
    /* Fresh memory each time: the worker before this one may still be stuck, and alive. */
    fp_vitals *vitals =
        mmap(NULL, sizeof *vitals, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (vitals == MAP_FAILED || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
        return fp_fatal(error, "cannot start a worker: %s; try fewer --jobs", strerror(errno));
    for (int end = 0; end < 2; end++) {
        setsockopt(ends[end], SOL_SOCKET, SO_SNDBUF, &size, sizeof size);
        highest_descriptor = FP_MAX(highest_descriptor, ends[end]);
    }
    pid_t supervisor = getpid(), pid = fork();
    if (!pid) {
        if (prctl(PR_SET_PDEATHSIG, SIGKILL) || getppid() != supervisor)
            _exit(1);
        fp_signals_ignore();
        drop_descriptors(ends[1], highest_descriptor);
        serve(ends[1], vitals, runner);
    }
    int failure = errno;
    close(ends[1]);
    *worker =
        (fp_worker){.pid = FP_MAX(pid, 0), .socket = ends[0], .vitals = vitals, .batch_size = 1};
    return pid > 0 ||
           fp_fatal(error, "cannot start a worker: %s; try fewer --jobs", strerror(failure));
}

static void expect(fp_worker *worker, int stage, struct iovec first, struct iovec second) {
    memset(worker->left, 0, sizeof worker->left);
    worker->stage = stage;
    worker->left[0] = first;
    worker->left[1] = second;
}

void fp_worker_assign(fp_worker *worker, fp_batch *batch) {
    worker->batch = batch;
    worker->vitals->item = -1;
    worker->silent_seconds = 0;
    worker->header = (fp_order_header){batch->items.size, batch->count};
    expect(worker, FP_SENDING, (struct iovec){&worker->header, sizeof worker->header},
           (struct iovec){batch->items.data, batch->items.size});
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
        if (!advance(worker->left, FP_PART_COUNT, (size_t)moved))
            return FP_WORKER_BUSY;
        if (worker->stage == FP_SENDING) {
            fp_summary *summary = &worker->batch->results.summary;
            expect(worker, FP_AWAITING_SUMMARY, (struct iovec){summary, sizeof *summary},
                   (struct iovec){0});
            return FP_WORKER_BUSY;
        }
        if (worker->stage == FP_AWAITING_SUMMARY)
            expect_parts(worker);
        if (advance(worker->left, FP_PART_COUNT, 0))
            return FP_WORKER_DONE;
    }
}

void fp_worker_explain_death(fp_worker *worker, fp_error *why) {
    double start = fp_now();
    int status = 0;
    pid_t ended;
    while (!(ended = waitpid(worker->pid, &status, WNOHANG)) &&
           fp_now() < start + longest_exit_seconds)
        nanosleep(&(struct timespec){.tv_nsec = 100000}, NULL);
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

void fp_worker_dismiss(fp_worker *worker) {
    if (!worker->vitals)
        return;
    if (worker->pid && worker->batch)
        kill(worker->pid, SIGKILL);
    close(worker->socket);
    munmap(worker->vitals, sizeof *worker->vitals);
    worker->vitals = NULL;
}
