/* The state file beside an output. framepick-manifest(5) describes its format. */
#ifndef FP_JOB_JOURNAL_STATE_H
#define FP_JOB_JOURNAL_STATE_H

#include <pthread.h>
#include <stdatomic.h>

#include "dataset/input/enumerator.h"
#include "dataset/input/items.h"
#include "framepick.h"
#include "job/journal/sink.h"
#include "job/pool/batch.h"
#include "job/pool/task.h"
#include "text/buffer.h"

enum { FP_STATE_VERSION = 1 };

/* A running job saves its state every two seconds. This leaves room for NFS's caches and for
 * clocks that differ. */
enum { FP_STALLED_SECONDS = 30 };

#define FP_PHASE_NAMES "running|failed|done"
typedef enum { FP_PHASE_RUNNING, FP_PHASE_FAILED, FP_PHASE_DONE } fp_phase;

/* A point that a run can go on from. */
typedef struct {
    fp_position position;
    fp_extent records, rejects;
    fp_tally tally;
    bool complete; /* every input is done, and only renaming is left */
} fp_checkpoint;

typedef struct {
    fp_phase phase;
    fp_buffer host, error;
    int64_t pid;
    double updated; /* seconds since 1970 */
    fp_shard shard;
    fp_buffer settings; /* a JSON object of strings */
    bool keeps_rejects;
    int64_t header_bytes;
    fp_checkpoint checkpoint;
    fp_extent converted; /* the output, once it is made of the records in another format; else 0 */
    fp_buffer last_good_file; /* the last file that could be read, up to the checkpoint */
    fp_total total;
    uint64_t outline; /* of a finished shard by container: a hash of all shards' inputs; else 0 */
    double rate, byte_rate; /* a second, lately */
    struct {
        fp_worker_pace *at;
        size_t count, capacity;
    } workers;
} fp_state;

/* Of a finished run's output. */
static inline fp_extent fp_state_output(const fp_state *state) {
    return state->converted.bytes ? state->converted : state->checkpoint.records;
}

void fp_put_state(fp_buffer *out, const fp_state *state);

/* The "rejects" and "workers" members, as the state file and `status --json` both have them. */
void fp_put_rejects_field(fp_buffer *out, const fp_tally *tally);
void fp_put_workers_field(fp_buffer *out, const fp_state *state);

/* Fill a zeroed state. A file that is not there is FP_NOT_FOUND. */
bool fp_state_parse(fp_state *state, fp_text text, fp_error *error);
bool fp_state_load(fp_state *state, const char *path, fp_error *error);

void fp_state_free(fp_state *state);

/* The settings that a job must keep to be resumed or merged: a JSON object of strings. */

/* The error names the first setting that differs. */
bool fp_settings_match(const fp_buffer *before, const fp_buffer *now, fp_error *error);

/* Makes a checkpoint durable: syncs the outputs, then replaces the state file in one step. */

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
