/* When each frame of a video is shown. */
#ifndef FP_UTIL_TIMELINE_H
#define FP_UTIL_TIMELINE_H

#include "framepick.h"
#include "lib/util/array.h"
#include "lib/util/number.h"

typedef struct {
    fp_range *at;
    size_t count, capacity;
} fp_ranges;

/* What a caller wants to be sure of. Each includes those before it. */
typedef enum { FP_NEEDS_COUNT, FP_NEEDS_TIMES, FP_NEEDS_KEYFRAMES } fp_needs;

typedef struct {
    fp_ints times;     /* of each frame, in ticks, never falling */
    fp_ints keyframes; /* frame numbers, rising */
    fp_ratio tick;     /* in seconds */
    int64_t end;       /* when the last frame leaves the screen, in ticks */
} fp_timeline;

static inline double fp_timeline_seconds(const fp_timeline *timeline, int64_t frame) {
    return (double)timeline->times.at[frame] * (double)timeline->tick.num /
           (double)timeline->tick.den;
}

/* The first frame shown at or after a time, counted from the first frame; -1 for a time before the
 * video. Lists round their times, so one within a millisecond of a frame's, and within a quarter
 * of its period, means that frame: 0.067 is the third frame at 30 a second. */
int64_t fp_timeline_frame_from(const fp_timeline *timeline, int64_t microseconds);

#endif
