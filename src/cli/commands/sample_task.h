/* The job's task for `sample` and `probe`: writes each row's records in the output's format. */
#ifndef FP_CLI_COMMANDS_SAMPLE_TASK_H
#define FP_CLI_COMMANDS_SAMPLE_TASK_H

#include "dataset/sample.h"
#include "job/pool/task.h"
#include "table/writer.h"

/* Start with `sampling.settings`, and the writer's `format` and `raw_cells`, set and the rest
 * zeroed. It must not move. */
typedef struct {
    fp_sampling sampling;
    fp_writer writer;

    fp_work *work;       /* on the current row */
    size_t output_start; /* of that row's records */
} fp_sample_task;

fp_task fp_sample_task_start(fp_sample_task *task, const fp_inputs *inputs);

void fp_sample_task_free(fp_sample_task *task);

#endif
