/* Clips are the parts of a video that are sampled. Users give them in frames or in seconds, and
 * "resolving" them turns them into checked ranges of frames. */
#ifndef FP_SAMPLER_CLIPS_H
#define FP_SAMPLER_CLIPS_H

#include "lib/util/timeline.h"

/* One end of a clip, as the user gave it. */
typedef struct {
    int64_t value; /* a frame number, or microseconds */
    bool is_time;
} fp_clip_bound;

/* The first clip's start and end, then the second's, and so on. */
typedef struct {
    fp_clip_bound *at;
    size_t count, capacity;
} fp_clip_bounds;

/* True if any bound is a time. */
bool fp_clips_need_times(const fp_clip_bounds *bounds);

/* Replaces the contents of `clips`. A clip that ends past the video is shortened. One that is
 * empty, reversed or starts outside the video fails with FP_BAD_CLIP. `timeline` is NULL if no
 * video was opened, and then times fail too. */
bool fp_clips_resolve(const fp_clip_bounds *bounds, int64_t frames, const fp_timeline *timeline,
                      fp_ranges *clips, fp_error *error);

/* Like fp_clips_resolve, for the public API's ranges: all in frames, or all in microseconds. */
bool fp_ranges_resolve(const fp_range *ranges, size_t count, bool are_times, int64_t frames,
                       const fp_timeline *timeline, fp_ranges *clips, fp_error *error);

#endif
