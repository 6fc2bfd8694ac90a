/* The parts of a video that are sampled, and what they come to in frames. */
#ifndef FP_SAMPLER_CLIPS_H
#define FP_SAMPLER_CLIPS_H

#include "lib/util/timeline.h"

/* One end of a clip, as the user gave it. */
typedef struct {
    int64_t value; /* a frame number, or microseconds */
    bool is_time;
} fp_clip_bound;

/* Starts and ends, in turn. */
typedef struct {
    fp_clip_bound *at;
    size_t count, capacity;
} fp_clip_bounds;

bool fp_clips_need_times(const fp_clip_bounds *bounds);

/* Replaces the contents of `clips`. An end past the last frame is cut back. `timeline` is NULL
 * where no video was opened. */
bool fp_clips_resolve(const fp_clip_bounds *bounds, int64_t frames, const fp_timeline *timeline,
                      fp_ranges *clips, fp_error *error);

/* The same for an application's ranges, which are all in frames or all in microseconds. */
bool fp_ranges_resolve(const fp_range *ranges, size_t count, bool are_times, int64_t frames,
                       const fp_timeline *timeline, fp_ranges *clips, fp_error *error);

#endif
