/* What a command does with each input. The job around it is the same for all of them. */
#ifndef FP_JOB_POOL_TASK_H
#define FP_JOB_POOL_TASK_H

#include "dataset/input/preview.h"
#include "dataset/row_reader.h"
#include "job/pool/tally.h"
#include "text/buffer.h"

/* The items behind an input that are in its group. */
typedef struct {
    const fp_buffer *items;
    size_t offset;
} fp_followers;

/* Takes the next one. False where none is left. */
bool fp_followers_next(fp_followers *followers, fp_item *item);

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
