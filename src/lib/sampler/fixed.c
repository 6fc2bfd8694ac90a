/* A given number of frames, evenly spaced from the first to the last. */
#include "lib/sampler/helpers.h"

enum { NEAREST, FLOOR };
enum { LANCE, NUMPY, TORCH };

typedef struct {
    fp_quota quota;
    int rounding, grid;
} settings;

static const fp_option options[] = {
    FP_QUOTA_OPTIONS(settings),
    {.name = "round",
     .argument = "nearest|floor",
     .type = FP_OPTION_CHOICE,
     .offset = offsetof(settings, rounding),
     .default_text = "nearest",
     .help = "how a point becomes an index"},
    {.name = "grid",
     .argument = "lance|numpy|torch",
     .type = FP_OPTION_CHOICE,
     .offset = offsetof(settings, grid),
     .default_text = "lance",
     .help = "whose arithmetic spaces the points"},
    {0},
};

static bool sample(const void *given, const fp_subject *subject, fp_rng *rng, fp_pick *pick,
                   fp_error *error) {
    const settings *s = given;
    int64_t *indices = fp_quota_extend(&s->quota, subject, pick, error);
    if (!indices)
        return false;
    fp_range clip = *subject->clips;
    int64_t count = (int64_t)pick->indices.count, last = fp_range_length(clip) - 1;
    for (int64_t i = 0; i < count; i++) {
        double point = s->grid == LANCE   ? fp_grid_lance(i, count, last)
                       : s->grid == NUMPY ? fp_grid_numpy(i, count, last)
                                          : fp_grid_torch(i, count, last);
        indices[i] = clip.start + (int64_t)(s->rounding == NEAREST ? nearbyint(point) : point);
    }
    return fp_pick_describe_range(pick, clip, error);
}

const fp_sampler fp_fixed_sampler = {
    .name = "fixed",
    .summary = "N frames, evenly spaced from the first to the last",
    .options = options,
    .settings_size = sizeof(settings),
    .fields = fp_range_fields,
    .prepare = fp_quota_prepare,
    .sample = sample,
};
