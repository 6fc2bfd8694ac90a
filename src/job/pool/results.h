/* What comes of a batch, in the form in which it leaves a worker. */
#ifndef FP_JOB_POOL_RESULTS_H
#define FP_JOB_POOL_RESULTS_H

#include "dataset/input/position.h"
#include "job/pool/tally.h"
#include "text/buffer.h"

enum {
    FP_PART_RECORDS,
    FP_PART_REJECTS,        /* as JSON Lines */
    FP_PART_NOTES,          /* the same, for people */
    FP_PART_LAST_GOOD_FILE, /* the last file that could be read */
    FP_PART_FATAL,          /* why the run must end */
    FP_PART_LISTING,        /* of an archive, or of a Parquet file's rows */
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

/* Keeps their memory. */
void fp_results_clear(fp_results *results);

void fp_results_free(fp_results *results);

#endif
