#include "lib/sampler/helpers.h"

#include <math.h>

bool fp_quota_prepare(void *settings, fp_error *error) {
    fp_quota *quota = settings;
    if (!quota->rate.num && (quota->min_frames || quota->max_frames || quota->multiple_of))
        return fp_bad_argument(error, "--min-frames, --max-frames and --multiple-of need --rate");
    quota->max_frames = quota->max_frames ? quota->max_frames : FP_MAX_FRAMES;
    quota->multiple_of = quota->multiple_of ? quota->multiple_of : 1;
    if (quota->min_frames > quota->max_frames || quota->multiple_of > quota->max_frames)
        return fp_bad_argument(error,
                               "--min-frames and --multiple-of must not be above --max-frames");
    return true;
}

int64_t *fp_quota_extend(const fp_quota *quota, const fp_subject *subject, fp_pick *pick,
                         fp_error *error) {
    if (!quota->rate.num)
        return fp_pick_extend(pick, quota->count, error);
    if (subject->fps <= 0) {
        fp_lacks_fps(error);
        return NULL;
    }
    int64_t frames = fp_range_length(*subject->clips);
    double wanted = (double)frames / subject->fps * fp_ratio_value(quota->rate);
    wanted =
        fmin(fmax(wanted, (double)quota->min_frames), (double)FP_MIN(quota->max_frames, frames));
    int64_t count = (int64_t)wanted / quota->multiple_of * quota->multiple_of;
    if (count)
        return fp_pick_extend(pick, count, error);
    fp_error_set(error, FP_TOO_SHORT, "%" PRId64 " frames give none at this --rate", frames);
    return NULL;
}

const fp_sampler_field fp_placement_fields[] = {{.name = "stride"},
                                                {.name = "start_frame"},
                                                {.name = "end_frame"},
                                                {.name = "total_frames"},
                                                {0}};

bool fp_place_run(const fp_placement *placement, fp_range clip, int64_t origin, int64_t length,
                  int64_t stride, fp_rng *rng, fp_pick *pick, fp_error *error) {
    int64_t earliest = clip.start, latest = clip.end - 1 - stride * (length - 1);
    /* Drawn even if it is not used: Lance draws it, and later random numbers depend on that. */
    double shift = fp_rng_normal(rng, placement->jitter);
    int64_t start = placement->where == FP_PLACE_TAIL ? latest : earliest;
    if (placement->where == FP_PLACE_UNIFORM) {
        start += fp_rng_below(rng, latest - earliest + 1);
    } else if (placement->where == FP_PLACE_CENTER) {
        start = origin + llrint((double)(earliest + latest - 2 * origin) / 2) + llrint(shift);
        start = FP_MAX(earliest, FP_MIN(start, latest));
    }
    const int64_t values[] = {stride, start, start + length * stride, fp_range_length(clip)};
    if (!fp_pick_add_values(pick, values, FP_COUNT(values), error))
        return false;
    return fp_pick_run(pick, start, length, stride, error);
}
