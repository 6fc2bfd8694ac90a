#include "job/pool/fork_server.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "job/os/signals.h"
#include "job/pool/serve.h"
#include "lib/remote/remote.h"
#include "text/files.h"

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
