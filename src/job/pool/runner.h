/* Takes a batch of items through a task, and turns its failures into rejects. */
#ifndef FP_JOB_POOL_RUNNER_H
#define FP_JOB_POOL_RUNNER_H

#include <stdatomic.h>

#include "job/input/wire.h"
#include "job/pool/task.h"

enum {
    FP_PART_RECORDS,
    FP_PART_REJECTS,        /* as JSON Lines */
    FP_PART_NOTES,          /* the same, for people */
    FP_PART_LAST_GOOD_FILE, /* the last file that could be read */
    FP_PART_FATAL,          /* why the run must end */
    FP_PART_COUNT,
};

typedef struct {
    fp_tally tally; /* its `inputs` may be fewer than the batch holds */
    fp_position position;
    double seconds;
    size_t sizes[FP_PART_COUNT];
} fp_summary;

typedef struct {
    fp_summary summary;
    fp_buffer parts[FP_PART_COUNT];
} fp_results;

void fp_results_free(fp_results *results);

typedef struct {
    const fp_task *task;
    fp_parser parser;
    fp_opener opener;
    fp_identity outputs[2];
} fp_runner;

/* Replaces the results. It stops early once they are large or have taken long, so that other
 * workers can have the rest. *current says which item it is at. */
void fp_runner_run(fp_runner *runner, const fp_buffer *items, atomic_int *current,
                   fp_results *results);

/* Replaces the results with a reject of the first item. */
void fp_runner_reject(fp_runner *runner, const fp_buffer *items, const fp_error *why,
                      fp_results *results);

/* Replaces the results; they are fatal unless the file can still be read. */
void fp_check_mount(const fp_buffer *path, fp_results *results);

void fp_runner_free(fp_runner *runner);

/* Appends the line that tells a person of a reject. */
void fp_put_reject_note(fp_buffer *out, const fp_inputs *inputs, int64_t line, fp_text path,
                        const fp_error *why);

#endif
