/* Preloaded into framepick to make storage misbehave. It acts on pread, as the environment says:
 *
 *   FAULT_DELAY_US=N    every read takes N microseconds longer
 *   FAULT_HANG=TEXT     reading a file whose path holds TEXT never returns
 *   FAULT_CRASH=TEXT    kills the process instead, with SIGKILL or FAULT_SIGNAL's number
 *   FAULT_ERROR=TEXT    fails with EIO instead
 *   FAULT_WHILE=PATH    those three act only while PATH exists
 *   FAULT_LOG=PATH      appends the size and the file of every read
 *
 * framepick sizes its reads by how long they take. So that a log does not depend on the machine's
 * load, the monotonic clock stands still during a logged read, but for FAULT_DELAY_US.
 *
 * With FAULT_ERRNO set, each aligned allocation, as FFmpeg makes them, succeeds and leaves ENOMEM.
 * With FAULT_FORKS=PATH, each fork appends the number of threads that its process has.
 * With FAULT_ENCODERS=NAMES, FFmpeg seems to lack those encoders.
 * With FAULT_RMDIR set, each rmdir waits a second first.
 */
#undef _FILE_OFFSET_BITS
#undef _FORTIFY_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <malloc.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum { SECOND = 1000000000 };

static _Thread_local long long hidden_nanoseconds;

static long long true_nanoseconds(void) {
    struct timespec now;
    syscall(SYS_clock_gettime, CLOCK_MONOTONIC, &now);
    return (long long)now.tv_sec * SECOND + now.tv_nsec;
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
int clock_gettime(clockid_t clock, struct timespec *now) {
    if (clock != CLOCK_MONOTONIC)
        return (int)syscall(SYS_clock_gettime, clock, now);
    long long shown = true_nanoseconds() - hidden_nanoseconds;
    *now = (struct timespec){.tv_sec = shown / SECOND, .tv_nsec = shown % SECOND};
    return 0;
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
int posix_memalign(void **memory, size_t alignment, size_t size) {
    *memory = memalign(alignment, size);
    if (getenv("FAULT_ERRNO"))
        errno = ENOMEM;
    return *memory ? 0 : ENOMEM;
}

int rmdir(const char *path) {
    if (getenv("FAULT_RMDIR"))
        sleep(1);
    return unlinkat(AT_FDCWD, path, AT_REMOVEDIR);
}

const void *avcodec_find_encoder_by_name(const char *name);

const void *avcodec_find_encoder_by_name(const char *name) {
    const char *hidden = getenv("FAULT_ENCODERS");
    const void *(*find)(const char *) = NULL;
    *(void **)&find = dlsym(RTLD_NEXT, "avcodec_find_encoder_by_name");
    return hidden && strstr(hidden, name) ? NULL : find(name);
}

static void find_path(int descriptor, char path[PATH_MAX]) {
    char link[32];
    snprintf(link, sizeof link, "/proc/self/fd/%d", descriptor);
    ssize_t size = readlink(link, path, PATH_MAX - 1);
    path[size > 0 ? size : 0] = '\0';
}

static bool strikes(const char *variable, int descriptor) {
    const char *text = getenv(variable), *condition = getenv("FAULT_WHILE");
    char path[PATH_MAX];
    if (!text || (condition && access(condition, F_OK)))
        return false;
    find_path(descriptor, path);
    return strstr(path, text);
}

/* With the default action, which a sanitizer would otherwise take over. */
static void crash(void) {
    const char *chosen = getenv("FAULT_SIGNAL");
    int number = chosen ? (int)strtol(chosen, NULL, 10) : SIGKILL;
    signal(number, SIG_DFL);
    raise(number);
}

static void log_read(const char *log, int descriptor, ssize_t size) {
    char path[PATH_MAX];
    int out = open(log, O_WRONLY | O_APPEND | O_CREAT, 0666);
    find_path(descriptor, path);
    dprintf(out, "%zd %s\n", size, path);
    close(out);
}

static void log_fork(void) {
    enum { LINKS_OF_AN_EMPTY_FOLDER = 2 };
    const char *log = getenv("FAULT_FORKS");
    struct stat tasks;
    if (!log || stat("/proc/self/task", &tasks))
        return;
    int out = open(log, O_WRONLY | O_APPEND | O_CREAT, 0666);
    dprintf(out, "%d\n", (int)tasks.st_nlink - LINKS_OF_AN_EMPTY_FOLDER);
    close(out);
}

__attribute__((constructor)) static void watch_forks(void) {
    pthread_atfork(log_fork, NULL, NULL);
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
ssize_t pread(int descriptor, void *data, size_t size, off_t offset) {
    const char *delay = getenv("FAULT_DELAY_US"), *log = getenv("FAULT_LOG");
    if (delay)
        usleep((useconds_t)strtol(delay, NULL, 10));
    long long start = true_nanoseconds();
    if (strikes("FAULT_CRASH", descriptor))
        crash();
    while (strikes("FAULT_HANG", descriptor))
        usleep(10000);
    if (strikes("FAULT_ERROR", descriptor)) {
        errno = EIO;
        return -1;
    }
    ssize_t got = syscall(SYS_pread64, descriptor, data, size, offset);
    if (log) {
        log_read(log, descriptor, got);
        hidden_nanoseconds += true_nanoseconds() - start;
    }
    return got;
}

ssize_t pread64(int, void *, size_t, off64_t) __attribute__((alias("pread")));
