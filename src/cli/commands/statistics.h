/* What `report` counts in a manifest or catalog, in memory that does not grow with it. */
#ifndef FP_CLI_COMMANDS_STATISTICS_H
#define FP_CLI_COMMANDS_STATISTICS_H

#include "lib/util/error.h"
#include "table/row.h"
#include "text/buffer.h"

typedef struct {
    char label[40];
    double order[3]; /* what it is sorted by; for a bucket, its length, width and height */
    int64_t count;
} fp_bin;

/* Values beyond the first FP_MOST_BINS distinct ones share a bin called "other". */
enum { FP_MOST_BINS = 4096 };

typedef struct {
    fp_bin *at;
    size_t count, capacity;
    uint16_t slots[FP_MOST_BINS * 2];
} fp_histogram;

typedef enum {
    FP_OF_DURATION,
    FP_OF_RATE,
    FP_OF_RESOLUTION,
    FP_OF_CODEC,
    FP_OF_WARNINGS,
    FP_OF_LENGTH,
    FP_OF_STRIDE,
    FP_OF_SAMPLED_RATE,
    FP_OF_BUCKETS,
    /* These count clips. They are in the order of the scores. */
    FP_OF_SHOT_LENGTH,
    FP_OF_MOTION,
    FP_OF_BRIGHTNESS,
    FP_OF_SHARPNESS,
    FP_HISTOGRAM_COUNT,
} fp_histogram_kind;

/* Start with a zeroed one. Histograms count records; `videos`, `frames` and `seconds` count a run
 * of records with one path once, and `clips` a run with one path and the same clips. */
typedef struct {
    int64_t records, videos, clips, frames, indices, repeating;
    double seconds;
    fp_histogram histograms[FP_HISTOGRAM_COUNT];
    fp_buffer last_path, scratch;
    fp_ints picked;
    fp_ranges ranges;
    uint64_t last_clips_hash;
} fp_statistics;

bool fp_statistics_add(fp_statistics *stats, const fp_row *row, fp_error *error);

/* Puts each histogram's bins in order. Nothing may be added afterwards. */
void fp_statistics_sort(fp_statistics *stats);

void fp_statistics_free(fp_statistics *stats);

#endif
