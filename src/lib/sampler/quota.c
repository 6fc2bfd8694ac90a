#include "lib/sampler/quota.h"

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

int64_t *fp_quota_claim(const fp_quota *quota, const fp_subject *subject, fp_pick *pick,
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
