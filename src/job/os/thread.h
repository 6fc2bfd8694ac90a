/* Threads that leave signals to the supervisor, and that can be stopped while they block. */
#ifndef FP_JOB_OS_THREAD_H
#define FP_JOB_OS_THREAD_H

#include <pthread.h>
#include <stdbool.h>

/* Starts a thread that takes no signal but fp_thread_stop's. Returns an errno, or 0. */
int fp_thread_start(pthread_t *thread, void *(*run)(void *), void *argument);

/* Interrupts the thread's system calls and joins it. False where it is stuck in the kernel. */
bool fp_thread_stop(pthread_t thread);

#endif
