/* Takes a batch of items through a task, and turns its failures into rejects. */
#ifndef FP_JOB_POOL_RUNNER_H
#define FP_JOB_POOL_RUNNER_H

#include <stdatomic.h>

#include "dataset/input/wire.h"
#include "job/pool/results.h"
#include "job/pool/task.h"
#include "lib/io/source.h"
#include "table/parquet/server.h"

typedef struct {
    const fp_task *task;
    fp_row_reader reader;
    fp_parquet_server parquet;
    bool keeps_rejects;
    double count_seconds; /* the longest of the current group */
} fp_runner;

/* Replaces the results. It stops early once they are large or have taken long, so that other
 * workers can have the rest. *current says which item it is at. */
void fp_runner_run(fp_runner *runner, const fp_buffer *items, atomic_int *current,
                   fp_results *results);

/* Replaces the results with a reject of the first item. */
void fp_runner_reject(fp_runner *runner, const fp_buffer *items, const fp_error *why,
                      fp_results *results);

void fp_runner_free(fp_runner *runner);

#endif
