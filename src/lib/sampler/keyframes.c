/* Keyframes, which cost one decode each. */
#include "lib/sampler/helpers.h"

typedef struct {
    int64_t count;
} settings;

static const fp_option options[] = {
    FP_NUM_FRAMES_OPTION(offsetof(settings, count),
                         .help = "pick N, evenly spread, instead of all"),
    {0},
};

static bool sample(const void *given, const fp_subject *subject, fp_rng *rng, fp_pick *pick,
                   fp_error *error) {
    const settings *s = given;
    const fp_ints *keyframes = &subject->timeline->keyframes;
    fp_range clip = *subject->clips;
    int64_t first = (int64_t)fp_ints_rank(keyframes, clip.start);
    int64_t available = (int64_t)fp_ints_rank(keyframes, clip.end) - first;
    if (!available)
        return fp_fail(error, FP_TOO_SHORT, "no keyframe among its %" PRId64 " frames",
                       fp_range_length(clip));
    int64_t count = s->count ? s->count : available;
    int64_t *indices = fp_pick_extend(pick, count, error);
    if (!indices)
        return false;
    for (int64_t i = 0; i < count; i++)
        indices[i] = keyframes->at[first + llrint(fp_grid_lance(i, count, available - 1))];
    return fp_pick_describe_range(pick, clip, error);
}

const fp_sampler fp_keyframes_sampler = {
    .name = "keyframes",
    .summary = "the keyframes, or N of them",
    .options = options,
    .settings_size = sizeof(settings),
    .fields = fp_range_fields,
    .needs = FP_NEEDS_KEYFRAMES,
    .sample = sample,
};
