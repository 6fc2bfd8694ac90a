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

void fp_plan_clear(fp_plan *plan);

#endif
