#include "lib/sampler/clips.h"

#include <inttypes.h>
#include <stdlib.h>

#include "lib/util/error.h"

bool fp_clips_need_times(const fp_clip_bounds *bounds) {
    for (size_t i = 0; i < bounds->count; i++)
        if (bounds->at[i].is_time)
            return true;
    return false;
}

static bool fail_clip(const fp_clip_bound *pair, size_t number, const char *fault, int64_t frames,
                      fp_error *error) {
    double start = (double)pair[0].value / (pair[0].is_time ? 1e6 : 1),
           end = (double)pair[1].value / (pair[1].is_time ? 1e6 : 1);
    return fp_fail(error, FP_BAD_CLIP,
                   "clip %zu (%.15g%s to %.15g%s) %s; the video has %" PRId64 " frames", number,
                   start, pair[0].is_time ? " s" : "", end, pair[1].is_time ? " s" : "", fault,
                   frames);
}

static int64_t frame_of(fp_clip_bound bound, const fp_timeline *timeline) {
    return bound.is_time ? fp_timeline_frame_from(timeline, bound.value) : bound.value;
}

static const char *fault_of(fp_range clip, int64_t frames) {
    if (clip.start < 0)
        return "starts before the video";
    if (clip.end < clip.start)
        return "is reversed";
    if (clip.start >= frames)
        return "starts past the end";
    return clip.end == clip.start ? "is empty" : NULL;
}

bool fp_clips_resolve(const fp_clip_bounds *bounds, int64_t frames, const fp_timeline *timeline,
                      fp_ranges *clips, fp_error *error) {
    clips->count = 0;
    if (!timeline && fp_clips_need_times(bounds))
        return fp_fail(
            error, FP_BAD_CLIP,
            "clips in seconds need the video's timestamps: probe turns them into frames");
    if (!FP_TRY_RESERVE(clips, bounds->count / 2))
        return fp_out_of_memory(error);
    for (size_t i = 0; i < bounds->count; i += 2) {
        const fp_clip_bound *pair = &bounds->at[i];
        fp_range clip = {frame_of(pair[0], timeline), frame_of(pair[1], timeline)};
        const char *fault = fault_of(clip, frames);
        if (fault)
            return fail_clip(pair, i / 2, fault, frames, error);
        clip.end = FP_MIN(clip.end, frames);
        clips->at[clips->count++] = clip;
    }
    return true;
}

bool fp_ranges_resolve(const fp_range *ranges, size_t count, bool are_times, int64_t frames,
                       const fp_timeline *timeline, fp_ranges *clips, fp_error *error) {
    fp_clip_bounds bounds = {0};
    if (!FP_TRY_RESERVE(&bounds, 2 * count))
        return fp_out_of_memory(error);
    for (size_t i = 0; i < count; i++) {
        bounds.at[bounds.count++] = (fp_clip_bound){.value = ranges[i].start, .is_time = are_times};
        bounds.at[bounds.count++] = (fp_clip_bound){.value = ranges[i].end, .is_time = are_times};
    }
    bool ok = fp_clips_resolve(&bounds, frames, timeline, clips, error);
    free(bounds.at);
    return ok;
}
