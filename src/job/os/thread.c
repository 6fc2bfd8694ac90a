#include "job/os/thread.h"

#include <signal.h>
#include <time.h>

int fp_thread_start(pthread_t *thread, void *(*run)(void *), void *argument) {
    sigset_t blocked, before;
    sigfillset(&blocked);
    sigdelset(&blocked, SIGURG);
    sigdelset(&blocked, SIGTTIN);
    pthread_sigmask(SIG_BLOCK, &blocked, &before);
    int failure = pthread_create(thread, NULL, run, argument);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return failure;
}

bool fp_thread_stop(pthread_t thread) {
    for (int tries = 0; tries < 1000; tries++) {
        if (!pthread_tryjoin_np(thread, NULL))
            return true;
        pthread_kill(thread, SIGURG); /* which fp_signals_catch gives a handler */
        nanosleep(&(struct timespec){.tv_nsec = 200000}, NULL);
    }
    pthread_detach(thread);
    return false;
}
