/* Every frame. */
#include "lib/sampler/sampler.h"

static bool sample(const void *given, const fp_subject *subject, fp_rng *rng, fp_pick *pick,
                   fp_error *error) {
    return fp_pick_run(pick, subject->clips->start, fp_range_length(*subject->clips), 1, error);
}

const fp_sampler fp_all_sampler = {
    .name = "all",
    .summary = "every frame",
    .sample = sample,
};
