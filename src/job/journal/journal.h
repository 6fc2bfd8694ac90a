/* Writes a run's outputs so that the run can be killed at any moment, and resumed.
 *
 * With -o OUT, records go to OUT.part. A checkpoint syncs that file, and then saves in OUT.state
 * how many inputs are done, and the size and hash of their records. A resumed run checks the part
 * against the state, cuts off whatever was written after the checkpoint, and goes on. At the end
 * the part is renamed to OUT, so a file of that name is always complete. --rejects works alike.
 * Standard output, pipes and devices are written directly, and have no state file.
 *
 * The calls are, in order: init, open, start, any number of commit and checkpoint, then finish or
 * (after any failure) abandon, and close. */
#ifndef FP_JOB_JOURNAL_JOURNAL_H
#define FP_JOB_JOURNAL_JOURNAL_H

#include "job/journal/sink.h"
#include "job/journal/state.h"
#include "job/pool/batch.h"

typedef struct {
    const char *output, *rejects; /* -o and --rejects, or NULL */
    const fp_format *format;      /* of the output; NULL is JSON Lines */
    bool rejects_name_shard;      /* --rejects had {shard}, so no other shard writes that file */
    bool resume;
    bool refreshes;      /* --reuse was given, so even a finished output is made again */
    bool lists_failures; /* as `verify` does, so an output without records is a result too */
    fp_shard shard;
    const char *tar_folder; /* if not NULL, the records' files are moved into tars there */
    int64_t tar_bytes;
    fp_buffer settings; /* a JSON object of every setting that affects the output */
} fp_destination;

typedef struct {
    const fp_destination *destination;
    fp_sink records, rejects;
    fp_tars tars;
    fp_sink spool;  /* holds the records until they are converted, if there is no part to do so */
    fp_state state; /* kept up to date even if there is no state file */
    fp_state_writer state_writer;
    char *backup_name; /* if the run reads the file that it replaces: that file's new name */
    bool published;    /* the run that is being resumed has already renamed its output */
    bool may_write;    /* writing the state file would lose no earlier run's work */
    bool has_started;  /* fp_journal_start has taken over the outputs */

    /* For notes to the user. */
    fp_shard replaced_shard; /* another shard, whose finished output this run replaces; or zero */
    bool replaces_rejects;   /* this shard replaces the rejects of another run */
} fp_journal;

/* Changes no file. The journal must not move afterwards. `wait_hook` is called when a signal
 * interrupts a write. */
void fp_journal_init(fp_journal *journal, const fp_destination *destination,
                     fp_wait_hook wait_hook);

/* Whether there is a state file, which is so if the output is a regular file. */
static inline bool fp_journal_has_state(const fp_journal *journal) {
    return journal->records.part;
}

/* Locks the outputs, and checks what an earlier run has left. If that run is resumed, `state` then
 * holds its checkpoint. Nothing is overwritten yet. */
bool fp_journal_open(fp_journal *journal, fp_error *error);

/* Call it once the inputs are known to match the state. It cuts the outputs back to the checkpoint,
 * or starts them with the header. */
bool fp_journal_start(fp_journal *journal, fp_text header, fp_error *error);

/* Writes a batch's results, and moves the checkpoint in memory past them. */
bool fp_journal_commit(fp_journal *journal, const fp_results *results, fp_error *error);

/* Saves the state, on another thread. */
bool fp_journal_checkpoint(fp_journal *journal, fp_error *error);

/* Gives the outputs their final names. If no input gave a record because of failures, and an
 * earlier output has records, it keeps that output and fails. */
bool fp_journal_finish(fp_journal *journal, fp_position end, fp_error *error);

/* Saves the state as failed, with the reason. Returns whether there is work to resume, which
 * `state` then describes. */
bool fp_journal_abandon(fp_journal *journal, const char *reason);

void fp_journal_close(fp_journal *journal);

#endif
