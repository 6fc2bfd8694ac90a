/* A run's outputs and its state file: what may be resumed, and what may be overwritten. */
#ifndef FP_JOB_JOURNAL_JOURNAL_H
#define FP_JOB_JOURNAL_JOURNAL_H

#include "dataset/input/enumerator.h"
#include "dataset/input/items.h"
#include "job/journal/state.h"
#include "job/pool/batch.h"
#include "text/buffer.h"

typedef struct {
    const char *output, *rejects; /* NULL where not given */
    const fp_format *format;      /* of the output; NULL is JSON Lines */
    bool rejects_name_shard;      /* so no other shard has the same file */
    bool resume;
    bool refreshes;      /* it has --reuse, so a finished output may be stale and is made again */
    bool lists_failures; /* so an output without records is a result too */
    fp_shard shard;
    fp_buffer settings; /* a JSON object of all that affects the output */
} fp_destination;

typedef struct {
    const fp_destination *destination;
    fp_sink records, rejects;
    fp_sink spool;  /* open where the records are converted, and have no part to wait in */
    fp_state state; /* in use even where there is no state file */
    fp_saver saver;
    char *old_name; /* that the output keeps where the run also reads it; for free(), or NULL */
    bool resuming;
    bool published;   /* the run being resumed has renamed its output */
    bool may_write;   /* no earlier run's work would be lost */
    bool has_started; /* the outputs are this run's */

    fp_shard replaced_shard; /* another one, whose finished output this run writes over */
    bool replaces_rejects;   /* that are not this shard's */
} fp_journal;

/* Touches nothing yet. The journal must not move, and needs fp_journal_close. */
void fp_journal_init(fp_journal *journal, const fp_destination *destination, fp_waiter waiter);

static inline bool fp_journal_has_state(const fp_journal *journal) {
    return journal->records.part;
}

/* Takes the locks, and checks what an earlier run left. It overwrites nothing. */
bool fp_journal_open(fp_journal *journal, fp_error *error);

/* Once the inputs are known to match: cuts the outputs back to the checkpoint, or starts them. */
bool fp_journal_start(fp_journal *journal, fp_text header, fp_error *error);

/* Writes a batch's results, and moves the checkpoint in memory past them. */
bool fp_journal_commit(fp_journal *journal, const fp_results *results, fp_error *error);

/* Saves the state in the background. */
bool fp_journal_checkpoint(fp_journal *journal, fp_error *error);

/* After the last input: gives the outputs their names. It fails where an earlier output would be
 * replaced by the nothing that is left after failures. */
bool fp_journal_finish(fp_journal *journal, fp_position end, fp_error *error);

/* Saves what can be resumed, with the reason. Returns whether there is such work, which is
 * then that of `state`. */
bool fp_journal_abandon(fp_journal *journal, const char *reason);

void fp_journal_close(fp_journal *journal);

#endif
