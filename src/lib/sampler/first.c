/* The first frame alone. */
#include "lib/sampler/sampler.h"

static bool sample(const void *given, const fp_subject *subject, fp_rng *rng, fp_pick *pick,
                   fp_error *error) {
    return fp_pick_run(pick, subject->clips->start, 1, 1, error);
}

const fp_sampler fp_first_sampler = {
    .name = "first",
    .summary = "the first frame",
    .sample = sample,
};
