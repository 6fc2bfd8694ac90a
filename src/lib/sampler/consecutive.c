/* The longest run of kn+1 frames that fits, at a stride drawn at random. */
#include "lib/sampler/helpers.h"

typedef struct {
    fp_int_list strides;
    int64_t temporal;
    fp_placement placement;
} settings;

static const fp_option options[] = {
    FP_STRIDES_OPTION(settings),
    {.name = "temporal",
     .argument = "K",
     .type = FP_OPTION_INT,
     .offset = offsetof(settings, temporal),
     .min = 1,
     .max = FP_MAX_INDICES,
     .default_text = "4",
     .help = "the run has K*n+1 frames"},
    FP_PLACEMENT_OPTIONS(settings, FP_PLACES_ANYWHERE),
    {0},
};

static bool sample(const void *given, const fp_subject *subject, fp_rng *rng, fp_pick *pick,
                   fp_error *error) {
    const settings *s = given;
    int64_t frames = fp_range_length(*subject->clips);
    int64_t stride = s->strides.at[fp_rng_below(rng, (int64_t)s->strides.count)];
    if (frames < stride)
        return fp_too_short(error, frames, stride);
    int64_t length = (frames / stride - 1) / s->temporal * s->temporal + 1;
    return fp_place_run(&s->placement, *subject->clips, 0, length, stride, rng, pick, error);
}

const fp_sampler fp_consecutive_sampler = {
    .name = "consecutive",
    .summary = "the longest run of K*n+1 frames, at a random stride",
    .options = options,
    .settings_size = sizeof(settings),
    .fields = fp_placement_fields,
    .sample = sample,
};
