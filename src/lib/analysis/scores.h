/* Readings from a series, and a clip's scores from the readings. */
#ifndef FP_ANALYSIS_SCORES_H
#define FP_ANALYSIS_SCORES_H

#include "lib/analysis/findings.h"
#include "lib/analysis/history.h"
#include "lib/video/count.h"

/* In the order in which they are written. */
typedef enum { FP_SECONDS, FP_MOTION, FP_BRIGHTNESS, FP_SHARPNESS, FP_SCORE_COUNT } fp_score;

/* Of the latest look, if one is due. False where memory has run out. */
bool fp_take_reading(const fp_series *series, fp_readings *readings);

/* From the first frame's time to the end of the last. */
double fp_seconds_of(const fp_count *count, fp_range frames);

/* The findings have a reading. */
double fp_score_of(fp_score score, const fp_findings *findings, const fp_count *count,
                   fp_range clip);

#endif
