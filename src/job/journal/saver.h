/* Makes a checkpoint durable: syncs the outputs, then replaces the state file in one step. */
#ifndef FP_JOB_JOURNAL_SAVER_H
#define FP_JOB_JOURNAL_SAVER_H

#include <pthread.h>
#include <stdatomic.h>

#include "job/journal/state.h"

/* Start with the first group set and the rest zeroed. */
typedef struct {
    const fp_sink *sinks[2];
    char *path, *temporary;

    fp_buffer text;
    pthread_t thread;
    bool has_thread, failed;
    atomic_bool busy;
    fp_error error;
} fp_saver;

/* Saves on a thread, since a sync can take longer than the workers' batches do. It skips this
 * checkpoint if the last is still being saved, and fails if the last one failed. */
bool fp_saver_start(fp_saver *saver, const fp_state *state, fp_error *error);

/* Waits for that thread. False where it failed. */
bool fp_saver_wait(fp_saver *saver, fp_error *error);

bool fp_saver_save(fp_saver *saver, const fp_state *state, fp_error *error);
void fp_saver_free(fp_saver *saver);

#endif
