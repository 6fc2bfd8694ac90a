/* Signals, and threads that leave them to the supervisor.
 *
 * A handler only sets a flag and wakes the supervisor, which polls one descriptor for signals and
 * for news from the feeder alike. Handlers interrupt blocked system calls, so that their callers
 * can check the flags. */
#ifndef FP_JOB_OS_SIGNALS_H
#define FP_JOB_OS_SIGNALS_H

#include <pthread.h>

#include "lib/util/error.h"

/* Installs the handlers, and makes the wake descriptor. */
bool fp_signals_catch(fp_error *error);

/* For workers. A terminal signals the whole process group, and only the supervisor should act. */
void fp_signals_ignore(void);

/* The signal that asked the run to stop, or 0. */
int fp_stop_signal(void);

/* Whether SIGUSR1 has come since the last call. */
bool fp_progress_requested(void);

/* Such as "SIGSEGV". */
const char *fp_signal_name(int number);

/* fp_wake and every caught signal make this descriptor readable, until fp_clear_wake. */
int fp_wake_descriptor(void);
void fp_wake(void);
void fp_clear_wake(void);

/* Starts a thread that gets none of the supervisor's signals. Returns an errno, or 0. */
int fp_thread_start(pthread_t *thread, void *(*run)(void *), void *argument);

/* Joins a thread that has been told to end, and interrupts its system calls until it does. Returns
 * false, and detaches the thread, if it is stuck in the kernel. */
bool fp_thread_stop(pthread_t thread);

#endif
