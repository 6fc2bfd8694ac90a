#include "job/os/signals.h"

#include <errno.h>
#include <signal.h>
#include <stdint.h>
#include <string.h>
#include <sys/eventfd.h>
#include <time.h>
#include <unistd.h>

static const int stop_signals[] = {SIGHUP, SIGINT, SIGTERM};
static volatile sig_atomic_t stop_signal, progress_requested;
static int wake_descriptor = -1;

void fp_wake(void) {
    int saved = errno;
    uint64_t one = 1;
    ssize_t ignored = write(wake_descriptor, &one, sizeof one);
    (void)ignored;
    errno = saved;
}

int fp_wake_descriptor(void) {
    return wake_descriptor;
}

void fp_clear_wake(void) {
    eventfd_t ignored;
    eventfd_read(wake_descriptor, &ignored);
}

/* SIGURG means nothing by itself: fp_thread_stop sends it to interrupt a system call. */
static void note_signal(int number) {
    if (number == SIGUSR1)
        progress_requested = 1;
    else if (number != SIGURG)
        stop_signal = number;
    fp_wake();
}

/* Without SA_RESTART, so that a blocked read or write returns and its caller checks the flags. */
static void handle(int number, void (*handler)(int)) {
    sigaction(number, &(struct sigaction){.sa_handler = handler}, NULL);
}

bool fp_signals_catch(fp_error *error) {
    wake_descriptor = eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC);
    if (wake_descriptor < 0)
        return fp_fatal(error, "cannot make an eventfd: %s", strerror(errno));
    /* A signal that is already ignored, as under nohup, stays ignored. */
    for (size_t i = 0; i < sizeof stop_signals / sizeof *stop_signals; i++) {
        struct sigaction inherited;
        if (!sigaction(stop_signals[i], NULL, &inherited) && inherited.sa_handler != SIG_IGN)
            handle(stop_signals[i], note_signal);
    }
    handle(SIGUSR1, note_signal);
    handle(SIGURG, note_signal);
    handle(SIGPIPE, SIG_IGN);
    handle(SIGXFSZ, SIG_IGN);
    handle(SIGCHLD, SIG_DFL);
    return true;
}

int fp_stop_signal(void) {
    return stop_signal;
}

const char *fp_signal_name(int number) {
    static const char *const names[NSIG] = {
        [SIGHUP] = "SIGHUP",   [SIGINT] = "SIGINT",   [SIGQUIT] = "SIGQUIT", [SIGILL] = "SIGILL",
        [SIGTRAP] = "SIGTRAP", [SIGABRT] = "SIGABRT", [SIGBUS] = "SIGBUS",   [SIGFPE] = "SIGFPE",
        [SIGSEGV] = "SIGSEGV", [SIGTERM] = "SIGTERM", [SIGXCPU] = "SIGXCPU", [SIGSYS] = "SIGSYS",
    };
    return names[number] ? names[number] : strsignal(number);
}

bool fp_progress_requested(void) {
    bool requested = progress_requested;
    if (requested)
        progress_requested = 0;
    return requested;
}

void fp_signals_ignore(void) {
    for (size_t i = 0; i < sizeof stop_signals / sizeof *stop_signals; i++)
        handle(stop_signals[i], SIG_IGN);
    handle(SIGUSR1, SIG_IGN);
    handle(SIGURG, SIG_IGN);
}

int fp_thread_start(pthread_t *thread, void *(*run)(void *), void *argument) {
    sigset_t blocked, before;
    sigfillset(&blocked);
    sigdelset(&blocked, SIGURG);
    sigdelset(&blocked, SIGTTIN); /* else a background job's read of the terminal would fail */
    pthread_sigmask(SIG_BLOCK, &blocked, &before);
    int failure = pthread_create(thread, NULL, run, argument);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return failure;
}

bool fp_thread_stop(pthread_t thread) {
    enum { MOST_TRIES = 1000, PAUSE_NANOSECONDS = 200000 };
    for (int tries = 0; tries < MOST_TRIES; tries++) {
        if (!pthread_tryjoin_np(thread, NULL))
            return true;
        pthread_kill(thread, SIGURG);
        nanosleep(&(struct timespec){.tv_nsec = PAUSE_NANOSECONDS}, NULL);
    }
    pthread_detach(thread);
    return false;
}
