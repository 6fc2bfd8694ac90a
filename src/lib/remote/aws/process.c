#include "lib/remote/aws/process.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { PAUSE_MILLISECONDS = 10, READ_BYTES = 4096 };

typedef struct {
    pid_t id;
    int pipe; /* from its standard output */
    bool is_pipe_spent, has_ended;
    int status;
} child;

/* These three return an errno, or 0. */
static int set_files(posix_spawn_file_actions_t *files, int output) {
    /* First, since the pipe is itself 0 or 2 where the application has closed those. */
    int failure = posix_spawn_file_actions_adddup2(files, output, STDOUT_FILENO);
    if (!failure)
        failure = posix_spawn_file_actions_addopen(files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    if (!failure)
        failure = posix_spawn_file_actions_addopen(files, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
#if __GLIBC__ == 2 && __GLIBC_MINOR__ >= 34
    /* An agent that it leaves running must not keep the application's pipes and locks. */
    if (!failure)
        failure = posix_spawn_file_actions_addclosefrom_np(files, STDERR_FILENO + 1);
#endif
    return failure;
}

/* Signals that we ignore or block would stay so. It keeps our process group, where it can ask for a
 * password on the terminal and gets the user's interrupt. */
static int spawn_with(pid_t *id, char *const *words, const posix_spawn_file_actions_t *files) {
    posix_spawnattr_t attributes;
    int failure = posix_spawnattr_init(&attributes);
    if (failure)
        return failure;
    sigset_t all, none;
    sigfillset(&all);
    sigemptyset(&none);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK);
    failure = posix_spawnp(id, words[0], files, &attributes, words, environ);
    posix_spawnattr_destroy(&attributes);
    return failure;
}

static int spawn(pid_t *id, char *const *words, int output) {
    posix_spawn_file_actions_t files;
    int failure = posix_spawn_file_actions_init(&files);
    if (failure)
        return failure;
    failure = set_files(&files, output);
    if (!failure)
        failure = spawn_with(id, words, &files);
    posix_spawn_file_actions_destroy(&files);
    return failure;
}

static bool start(child *c, char *const *words, fp_error *error) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC))
        return fp_fail(error, FP_UNREADABLE, "cannot start it: %s", strerror(errno));
    int failure = spawn(&c->id, words, ends[1]);
    close(ends[1]);
    if (failure) {
        close(ends[0]);
        return fp_fail(error, FP_UNREADABLE, "cannot start it: %s", strerror(failure));
    }
    c->pipe = ends[0];
    return true;
}

/* Where SIGCHLD is ignored, or the application reaps all children, the status is lost. It then
 * stays 0, and the output decides. */
static void reap(child *c, int flags) {
    if (c->has_ended)
        return;
    pid_t found;
    do
        found = waitpid(c->id, &c->status, flags);
    while (found < 0 && errno == EINTR);
    c->has_ended = found != 0;
}

static void stop(child *c) {
    /* Once it has ended, its id may be another's. */
    reap(c, WNOHANG);
    if (!c->has_ended && !kill(c->id, SIGKILL))
        reap(c, 0);
    close(c->pipe);
}

static bool read_some(child *c, size_t limit, fp_byte_array *output, fp_error *error) {
    if (!FP_TRY_RESERVE(output, READ_BYTES))
        return fp_out_of_memory(error);
    ssize_t size = read(c->pipe, output->at + output->count, READ_BYTES);
    if (size < 0 && errno == EINTR)
        return true;
    if (size < 0)
        return fp_fail(error, FP_UNREADABLE, "cannot read its output: %s", strerror(errno));
    c->is_pipe_spent = size == 0;
    output->count += (size_t)size;
    if (output->count > limit)
        return fp_fail(error, FP_UNREADABLE, "it printed more than the limit of %zu bytes", limit);
    return true;
}

static int64_t now_in_milliseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

/* Until it has ended and the pipe is empty. A child of its own may keep the pipe open for good. */
static bool collect(child *c, const fp_aws_process *process, fp_byte_array *output,
                    fp_error *error) {
    int64_t deadline = now_in_milliseconds() + (int64_t)process->timeout_seconds * 1000;
    while (now_in_milliseconds() < deadline) {
        if (!fp_beat(process->heartbeat))
            return fp_fail(error, FP_CANCELLED, "cancelled");
        reap(c, WNOHANG);
        struct pollfd waiting = {.fd = c->is_pipe_spent ? -1 : c->pipe, .events = POLLIN};
        int ready = poll(&waiting, 1, c->has_ended ? 0 : PAUSE_MILLISECONDS);
        if (!ready && c->has_ended)
            return true;
        if (ready > 0 && !read_some(c, process->max_output_bytes, output, error))
            return false;
    }
    return fp_fail(error, FP_UNREADABLE, "it did not finish within %d s, and was killed",
                   process->timeout_seconds);
}

bool fp_aws_run(const fp_aws_process *process, fp_byte_array *output, fp_error *error) {
    child c = {0};
    if (!start(&c, process->words, error))
        return false;
    bool ok = collect(&c, process, output, error);
    stop(&c);
    if (!ok)
        return false;
    if (WIFSIGNALED(c.status))
        return fp_fail(error, FP_UNREADABLE, "it was ended by signal %d", WTERMSIG(c.status));
    if (WEXITSTATUS(c.status))
        return fp_fail(error, FP_UNREADABLE, "it exited with status %d: run it by hand to see why",
                       WEXITSTATUS(c.status));
    return true;
}
