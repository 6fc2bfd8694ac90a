/* A clip's shots, from the video's cuts. */
#ifndef FP_ANALYSIS_SHOTS_H
#define FP_ANALYSIS_SHOTS_H

#include "lib/analysis/findings.h"
#include "lib/video/count.h"

typedef struct {
    const fp_cuts *cuts;
    const fp_count *count;
    double least_seconds;
    bool trims_transitions;
} fp_splitting;

/* Appends at least one. False where memory has run out. */
bool fp_split_clip(const fp_splitting *splitting, fp_range clip, fp_ranges *shots);

#endif
