/* The task of `sample`, and of `probe`, which is the same without a sampler. */
#ifndef FP_CLI_COMMANDS_SAMPLE_TASK_H
#define FP_CLI_COMMANDS_SAMPLE_TASK_H

#include "job/pool/task.h"
#include "lib/sampler/sampler.h"
#include "lib/video/video.h"
#include "table/writer.h"

typedef struct {
    const fp_sampler *sampler; /* NULL for probe */
    const void *settings;
    int64_t seed, epoch, draws;
    int least_tier; /* an fp_tier */
    bool strict, timestamps;
    const char *fields; /* with commas, or NULL */
} fp_sample_plan;

/* Start with `plan`, `inputs`, and the table's `format` and `raw_cells`, set and the rest zeroed.
 */
typedef struct {
    const fp_sample_plan *plan;
    const fp_inputs *inputs;
    fp_table table; /* it has no columns for plain JSON Lines */
    fp_probe probe;
    fp_ranges clips;
    fp_pick pick;
    fp_buffer key, record;
} fp_sampling;

fp_task fp_sampling_task(fp_sampling *sampling);
void fp_sampling_free(fp_sampling *sampling);

/* What one record says, beyond its row. */
typedef struct {
    const fp_facts *facts;
    const fp_range *clips; /* NULL where none were named */
    size_t clip_count;
    int64_t clip_number, draw;
    const fp_pick *pick;
    const fp_timeline *timeline;
} fp_drawn;

/* Appends the record as a line of JSON. */
void fp_put_sample(fp_buffer *out, const fp_sample_plan *plan, const fp_row *row,
                   const fp_drawn *drawn);

/* A task's `begin`: gives the table its columns. */
bool fp_sampling_choose_columns(void *sampling, fp_preview *preview, fp_buffer *header,
                                fp_error *error);

#endif
