/* Decodes a video once, and collects everything that its shots and scores are made from. */
#ifndef FP_ANALYSIS_MEASURE_H
#define FP_ANALYSIS_MEASURE_H

#include "lib/analysis/bars.h"
#include "lib/analysis/cuts.h"
#include "lib/analysis/score.h"
#include "lib/video/video.h"

typedef struct {
    double sensitivity;  /* of the cut detector; 0 turns it off */
    bool takes_readings; /* for the scores */
} fp_measure_request;

/* Start with a zeroed one. It keeps its memory from video to video. */
typedef struct {
    fp_measure_request request;
    fp_cuts cuts; /* in order, and no two overlap */
    /* The rest is filled only with `takes_readings`. */
    fp_ints reading_frames;
    fp_byte_array readings[FP_SCORE_COUNT]; /* each score's, one for each of those frames */
    fp_rect content; /* the part of the picture inside its black bars, before any rotation */
    fp_size size;    /* of the pictures that `content` and `margins` belong to */
    struct {
        fp_margins *at;
        size_t count, capacity;
    } margins; /* of each picture that was measured at its full size, in order */
} fp_measurements;

/* Replaces the contents of `measurements`. `count` must be the video's. */
bool fp_measure_video(fp_measurements *measurements, fp_video *video, const fp_count *count,
                      fp_measure_request request, fp_error *error);

/* The part of the picture inside the bars of a clip, before any rotation. */
fp_rect fp_measured_box(const fp_measurements *measurements, fp_range clip);

void fp_measurements_free(fp_measurements *measurements);

#endif
