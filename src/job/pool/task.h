/* The counts of a run, or of any part of one. */
#ifndef FP_JOB_POOL_TASK_H
#define FP_JOB_POOL_TASK_H

#include <stdint.h>

#include "dataset/input/items.h"
#include "dataset/input/preview.h"
#include "dataset/row_reader.h"
#include "lib/util/error.h"
#include "text/buffer.h"

typedef struct {
    int64_t inputs, records;
    int64_t bytes; /* of the videos opened, or else of the rows read */
    int64_t rejects[FP_CAUSE_COUNT];
    /* Of --reuse, and not kept in a state file: the inputs that an old catalog served; those that
     * it has a row for; and those that none of its usable rows names. */
    int64_t reused, matched, unmatched;
} fp_tally;

static inline void fp_tally_add(fp_tally *sum, const fp_tally *part) {
    sum->inputs += part->inputs;
    sum->records += part->records;
    sum->reused += part->reused;
    sum->matched += part->matched;
    sum->unmatched += part->unmatched;
    sum->bytes += part->bytes;
    for (int cause = 0; cause < FP_CAUSE_COUNT; cause++)
        sum->rejects[cause] += part->rejects[cause];
}

/* Rejects other than too_short and filtered. */
static inline int64_t fp_tally_failures(const fp_tally *tally) {
    int64_t failures = 0;
    for (int cause = 0; cause < FP_CAUSE_COUNT; cause++)
        failures += cause == FP_TOO_SHORT || cause == FP_FILTERED ? 0 : tally->rejects[cause];
    return failures;
}

/* What a command does with each input. The job around it is the same for all of them. */

/* The items behind an input that are in its group. */
typedef struct {
    const fp_buffer *items;
    size_t offset;
} fp_followers;

/* Takes the next one. False where none is left. */
static inline bool fp_followers_next(fp_followers *followers, fp_item *item) {
    fp_position ignored;
    if (!fp_wire_continues_group(followers->items, followers->offset))
        return false;
    followers->offset = fp_wire_get(followers->items, followers->offset, item, &ignored);
    return true;
}

/* One input, in a worker. */
typedef struct {
    fp_row_reader *reader; /* holds its row */
    fp_followers followers;
    fp_buffer *records;   /* to append to */
    fp_tally *tally;      /* the task counts its records */
    double count_seconds; /* a task that looks ahead says how long the count took */
} fp_work;

typedef struct {
    void *state; /* each worker has its own copy */
    bool opens_videos;
    bool decodes;     /* so that it waits less for storage than for the CPU */
    bool looks_ahead; /* it does work for an input's followers too */
    bool rejects_are_records;
    const int *descriptor; /* optional: of a file that `begin` opens, and the workers keep */
    /* Optional: called once, before the workers start. Appends what goes above the records. */
    bool (*begin)(void *state, fp_preview *preview, fp_buffer *header, fp_error *error);
    /* A failure rejects the input and, unless it is FP_TOO_SHORT, takes back its records.
     * FP_FATAL ends the run. */
    bool (*run)(void *state, fp_work *work, fp_error *error);
} fp_task;

#endif
