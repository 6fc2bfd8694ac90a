/* Follows a series as it grows, and collects its cuts of all kinds. */
#ifndef FP_ANALYSIS_DETECTOR_H
#define FP_ANALYSIS_DETECTOR_H

#include "lib/analysis/fades.h"

/* Start with the first three set and the rest zeroed. */
typedef struct {
    fp_series *series;
    fp_cuts *cuts;
    double sensitivity;

    int64_t next_for_cuts, next_for_blends; /* places */
    int64_t shot_start;                     /* the place after the latest cut or blank look */
    int64_t blend_end;                      /* the frame after the latest dissolve */
    fp_fade_finder fades;
} fp_detector;

/* After each new look. Both return false where memory has run out. */
bool fp_detector_advance(fp_detector *detector);

/* After the last one: judges the rest, and puts the cuts in order. */
bool fp_detector_finish(fp_detector *detector, int64_t frames);

#endif
