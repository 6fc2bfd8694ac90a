/* When each frame of a video is shown. */
#ifndef FP_UTIL_TIMELINE_H
#define FP_UTIL_TIMELINE_H

#include "framepick.h"
#include "lib/util/array.h"
#include "lib/util/error.h"
#include "lib/util/number.h"

typedef struct {
    fp_range *at;
    size_t count, capacity;
} fp_ranges;

/* How much a caller needs to know of a video. Each level includes the levels before it. */
typedef enum { FP_NEEDS_COUNT, FP_NEEDS_TIMES, FP_NEEDS_KEYFRAMES } fp_needs;

typedef struct {
    fp_ints times;     /* of each frame, in ticks, in non-decreasing order */
    fp_ints keyframes; /* frame numbers, in increasing order */
    fp_ratio tick;     /* the length of a tick, in seconds */
    int64_t end;       /* when the last frame leaves the screen, in ticks */
} fp_timeline;

static inline double fp_timeline_seconds(const fp_timeline *timeline, int64_t frame) {
    return (double)timeline->times.at[frame] * (double)timeline->tick.num /
           (double)timeline->tick.den;
}

/* The first frame that is shown at or after a time, where the video's first frame is at time 0.
 * Returns -1 for a time before the video.
 *
 * The times in users' lists are rounded. So a time that is within a millisecond of a frame's time,
 * and within a quarter of that frame's duration, means that frame: at 30 frames a second, 0.067
 * means the third frame, which starts at 0.0667. */
int64_t fp_timeline_frame_from(const fp_timeline *timeline, int64_t microseconds);

/* Finds which of `count` rising times is nearest to `wanted`; of two, the earlier. It fails with
 * FP_BAD_INDEX if that is further away than `tolerance` and the rounding of `wanted`. */
bool fp_find_nearest_time(const double *seconds, size_t count, double wanted, double tolerance,
                          int64_t *index, fp_error *error);

#endif
