/* A task is what one command does with each input. The job around it is the same for all. */
#ifndef FP_JOB_POOL_TASK_H
#define FP_JOB_POOL_TASK_H

#include <stdio.h>

#include "dataset/input/items.h"
#include "dataset/input/preview.h"
#include "dataset/row_reader.h"
#include "lib/util/error.h"
#include "text/buffer.h"

/* The counts of a run, or of any part of one. */
typedef struct {
    int64_t inputs, records;
    int64_t bytes; /* of the videos that were opened, or of the rows if the task opens none */
    int64_t rejects[FP_CAUSE_COUNT];
    fp_drops drops[FP_MAX_CONDITIONS]; /* by each condition of --where */
    /* A column that seems to need --per-clip, or "". The state file does not keep it. */
    char unfollowed_list[128];

    /* Inputs under --reuse. The state file does not keep these counts. */
    int64_t reused;    /* their facts came from an old catalog */
    int64_t matched;   /* an old catalog has a row for them */
    int64_t unmatched; /* no usable row of an old catalog names them */
} fp_tally;

/* Keeps the first name that is not empty. */
static inline void fp_tally_note_list(fp_tally *tally, fp_text name) {
    if (name.size && !tally->unfollowed_list[0])
        snprintf(tally->unfollowed_list, sizeof tally->unfollowed_list, "%.*s", FP_SHOW(name));
}

static inline void fp_tally_add(fp_tally *sum, const fp_tally *part) {
    sum->inputs += part->inputs;
    sum->records += part->records;
    sum->bytes += part->bytes;
    for (int cause = 0; cause < FP_CAUSE_COUNT; cause++)
        sum->rejects[cause] += part->rejects[cause];
    for (size_t i = 0; i < FP_COUNT(sum->drops); i++)
        fp_drops_add(&sum->drops[i], &part->drops[i]);
    fp_tally_note_list(sum, fp_text_of(part->unfollowed_list));
    sum->reused += part->reused;
    sum->matched += part->matched;
    sum->unmatched += part->unmatched;
}

/* The number of rejects other than too_short and filtered. */
static inline int64_t fp_tally_failures(const fp_tally *tally) {
    int64_t failures = 0;
    for (int cause = 0; cause < FP_CAUSE_COUNT; cause++)
        if (cause != FP_TOO_SHORT && cause != FP_FILTERED)
            failures += tally->rejects[cause];
    return failures;
}

/* Iterates over the items that follow the current one in its batch and name the same video. */
typedef struct {
    const fp_buffer *items;
    size_t offset;
} fp_followers;

/* Returns false if none is left. */
static inline bool fp_followers_next(fp_followers *followers, fp_item *item) {
    fp_position ignored;
    if (!fp_items_continue_group(followers->items, followers->offset))
        return false;
    followers->offset = fp_items_read(followers->items, followers->offset, item, &ignored);
    return true;
}

/* What a task gets for one input. */
typedef struct {
    fp_row_reader *reader; /* holds the input's row, already parsed */
    int64_t number;        /* of the input, from 1; the same in a resumed run */
    fp_followers followers;
    fp_buffer *records;   /* the task appends its records here */
    fp_tally *tally;      /* and counts them here */
    double count_seconds; /* set by a task that looks ahead: how long counting the frames took */
} fp_work;

typedef struct {
    void *state; /* each worker has its own copy */
    bool opens_videos;
    bool decodes;             /* it waits more for the CPU than for storage */
    bool looks_ahead;         /* it does work for an input's followers too */
    bool rejects_are_records; /* they go to the output as well, as those of `verify` do */
    const int *descriptor;    /* optional: a file that `begin` opens and workers must keep open */
    /* Optional: called once, before the workers start. Appends the output's header. */
    bool (*begin)(void *state, fp_row_preview *preview, fp_buffer *header, fp_error *error);
    /* Called in a worker, for each input. A failure rejects the input, and drops the records that
     * it has appended unless the cause is FP_TOO_SHORT. FP_FATAL ends the run. */
    bool (*run)(void *state, fp_work *work, fp_error *error);
} fp_task;

#endif
