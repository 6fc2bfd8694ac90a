/* Draws one of the strides that fit the clip, and takes the longest length that fits at that
 * stride. */
#include "lib/sampler/helpers.h"

typedef struct {
    fp_int_list lengths, strides;
    fp_placement placement;
} settings;

static const fp_option options[] = {
    {.name = "lengths",
     .argument = "LIST",
     .type = FP_OPTION_INT_LIST,
     .offset = offsetof(settings, lengths),
     .min = 1,
     .max = FP_MAX_INDICES,
     .required = true,
     .help = "frame counts; the longest that fits is taken"},
    FP_STRIDES_OPTION(settings),
    FP_PLACEMENT_OPTIONS(settings, FP_PLACES_INSIDE),
    {0},
};

static bool prepare(void *given, fp_error *error) {
    settings *s = given;
    fp_ints_sort(&(fp_ints){.at = s->lengths.at, .count = s->lengths.count});
    return true;
}

static bool sample(const void *given, const fp_subject *subject, fp_rng *rng, fp_pick *pick,
                   fp_error *error) {
    const settings *s = given;
    fp_range clip = *subject->clips;
    int64_t frames = fp_range_length(clip), least_needed = INT64_MAX;
    int64_t fitting[FP_MAX_LIST_VALUES], fitting_count = 0;
    for (size_t i = 0; i < s->strides.count; i++) {
        int64_t needed = s->strides.at[i] * s->lengths.at[0];
        least_needed = FP_MIN(least_needed, needed);
        if (needed <= frames)
            fitting[fitting_count++] = s->strides.at[i];
    }
    if (!fitting_count)
        return fp_too_short(error, frames, least_needed);
    int64_t stride = fitting[fp_rng_below(rng, fitting_count)];
    size_t longest = s->lengths.count - 1;
    while (s->lengths.at[longest] * stride > frames)
        longest--;
    return fp_place_run(&s->placement, clip, clip.start, s->lengths.at[longest], stride, rng, pick,
                        error);
}

const fp_sampler fp_adaptive_sampler = {
    .name = "adaptive",
    .summary = "the longest of some lengths that fits, at a random stride",
    .options = options,
    .settings_size = sizeof(settings),
    .fields = fp_placement_fields,
    .prepare = prepare,
    .sample = sample,
};
