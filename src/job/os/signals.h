/* Signals, whose handlers only set a flag and wake the supervisor. */
#ifndef FP_JOB_OS_SIGNALS_H
#define FP_JOB_OS_SIGNALS_H

#include <pthread.h>
#include <stdbool.h>

/* Returns a descriptor that fp_wake and every caught signal make readable, or -1. */
int fp_signals_catch(void);
void fp_wake(void);

/* The signal that asked the run to stop, or 0. */
int fp_stop_signal(void);
const char *fp_signal_name(int number);

/* Whether SIGUSR1 has come since the last call. */
bool fp_progress_requested(void);

/* For a worker: the supervisor decides what a signal to the whole group means. */
void fp_signals_ignore(void);

/* Threads that leave signals to the supervisor, and that can be stopped while they block. */

/* Starts a thread that takes no signal but fp_thread_stop's. Returns an errno, or 0. */
int fp_thread_start(pthread_t *thread, void *(*run)(void *), void *argument);

/* Interrupts the thread's system calls and joins it. False where it is stuck in the kernel. */
bool fp_thread_stop(pthread_t thread);

#endif
