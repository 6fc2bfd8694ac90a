/* A sampler with its settings. */
#ifndef FP_SAMPLER_PLAN_H
#define FP_SAMPLER_PLAN_H

#include "lib/sampler/choices.h"
#include "lib/sampler/sampler.h"

struct fp_plan {
    const fp_sampler *sampler;
    void *settings;
    fp_needs needs;
};

/* Fills a zeroed plan from the choices that are the sampler's options. It keeps none of their
 * strings, and needs fp_plan_clear even after a failure. */
bool fp_plan_fill(fp_plan *plan, const fp_sampler *sampler, const fp_choices *choices,
                  fp_error *error);

/* What a video's count must hold for a draw. `uses_times`: the caller needs them too, as for clips
 * that are given in seconds. */
static inline fp_needs fp_plan_needs(const fp_plan *plan, bool uses_times) {
    return uses_times && plan->needs < FP_NEEDS_TIMES ? FP_NEEDS_TIMES : plan->needs;
}

void fp_plan_clear(fp_plan *plan);

#endif
