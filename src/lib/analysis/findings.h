/* What one pass over a video found. Any clips and their scores follow from it without a decode. */
#ifndef FP_ANALYSIS_FINDINGS_H
#define FP_ANALYSIS_FINDINGS_H

#include "framepick.h"
#include "lib/analysis/cuts.h"
#include "lib/util/array.h"

/* One frame's measures, of the whole picture and in 256ths. There are about 8 a second. */
typedef struct {
    int32_t frame;
    uint16_t brightness;
    uint16_t sharpness;   /* FP_UNMEASURED where an earlier reading's still holds */
    uint16_t near_change; /* since the reading before it */
    uint16_t far_change;  /* since `far_frames` before it, which is about half a second */
    int32_t far_frames;   /* 0 where there is no such frame */
} fp_reading;

enum { FP_READING_UNIT = 256, FP_UNMEASURED = UINT16_MAX };

typedef struct {
    fp_reading *at;
    size_t count, capacity;
} fp_readings;

typedef struct {
    int left, top, width, height;
} fp_box;

typedef struct {
    double sensitivity; /* 0: no cuts are looked for */
    bool takes_readings;
} fp_search;

typedef struct fp_findings {
    fp_search search;
    fp_cuts cuts; /* in order, and no two overlap */
    fp_readings readings;
    fp_box content; /* of the picture as it is coded */

    /* Whose they are; NULL while they are not whole. */
    const fp_video *video;
    uint64_t turns;
    int64_t frames;
} fp_findings;

#endif
