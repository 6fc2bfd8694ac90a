/* The state file, OUT.state: how far a run has come, and with which settings. --resume, `status`
 * and `merge` read it. framepick-manifest(5) describes its format. */
#ifndef FP_JOB_JOURNAL_STATE_H
#define FP_JOB_JOURNAL_STATE_H

#include <pthread.h>
#include <stdatomic.h>

#include "dataset/input/enumerator.h"
#include "job/journal/sink.h"
#include "job/journal/tars.h"
#include "job/pool/batch.h"

enum { FP_STATE_VERSION = 1 };

/* A job whose state is older than this is taken to be dead. A running job saves its state every two
 * seconds; the rest is a margin for NFS's caches and for clocks that differ. */
enum { FP_STALLED_SECONDS = 30 };

typedef enum { FP_PHASE_RUNNING, FP_PHASE_FAILED, FP_PHASE_DONE } fp_phase;

/* A point that a run can be resumed from. */
typedef struct {
    fp_position position;       /* in the inputs */
    fp_extent records, rejects; /* what had been written by then */
    fp_tar_position tars;       /* zeros unless the job writes any */
    fp_tally tally;
    bool complete; /* every input is done, though the outputs may not have their names yet */
} fp_checkpoint;

typedef struct {
    int64_t own;      /* the number of this shard's inputs; -1 until they are counted */
    fp_position list; /* the end of all inputs, if a list file alone decides them; else zero */
} fp_total;

typedef struct {
    fp_phase phase;
    fp_buffer error; /* why the run failed */
    fp_buffer host;
    int64_t pid;
    double updated; /* seconds since 1970 */
    fp_shard shard;
    fp_buffer settings; /* a JSON object of strings */
    bool keeps_rejects;
    int64_t header_bytes; /* of the output */
    fp_checkpoint checkpoint;
    fp_extent converted;      /* the output, once its lines have been converted; else zero */
    fp_buffer last_good_file; /* the last file before the checkpoint that could be read */
    fp_total total;
    uint64_t common_hash;   /* fp_enumerator's, once a job sharded by container has finished */
    double rate, byte_rate; /* inputs and bytes a second, lately */
    struct {
        fp_worker_speed *at;
        size_t count, capacity;
    } workers;
} fp_state;

/* The size and hash of a finished run's output file. */
static inline fp_extent fp_state_output(const fp_state *state) {
    return state->converted.bytes ? state->converted : state->checkpoint.records;
}

/* Both fill a zeroed state, which needs fp_state_free even after a failure. A file that does not
 * exist is FP_NOT_FOUND. */
bool fp_state_parse(fp_state *state, fp_text text, fp_error *error);
bool fp_state_load(fp_state *state, const char *path, fp_error *error);

void fp_state_free(fp_state *state);

/* Compares the settings of two runs, which must be equal for a resume or a merge. The error names
 * the first setting that differs. */
bool fp_settings_match(const fp_buffer *before, const fp_buffer *now, fp_error *error);

/* Append the "rejects" and "workers" members, which the state file shares with `status --json`. */
void fp_put_rejects_field(fp_buffer *out, const fp_tally *tally);
void fp_put_workers_field(fp_buffer *out, const fp_state *state);

/* Saves states so that they survive a power cut: it syncs the outputs, writes a temporary file, and
 * renames that to the state file. Set the first group of members and zero the rest. */
typedef struct {
    const fp_sink *sinks[3];
    char *path, *temporary; /* the writer frees both */

    fp_buffer text;
    pthread_t thread;
    bool has_thread, failed;
    atomic_bool busy;
    fp_error error;
} fp_state_writer;

/* Starts a save on another thread, since a sync can take longer than the workers' batches do. It
 * does nothing while the previous save is under way, and fails if the previous save failed. */
bool fp_state_writer_start(fp_state_writer *writer, const fp_state *state, fp_error *error);

/* Waits for any save that is under way. Fails if the latest save failed. */
bool fp_state_writer_wait(fp_state_writer *writer, fp_error *error);

/* Saves in the calling thread, after any save that is under way. */
bool fp_state_writer_save(fp_state_writer *writer, const fp_state *state, fp_error *error);

void fp_state_writer_free(fp_state_writer *writer);

#endif
