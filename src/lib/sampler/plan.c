#include "lib/sampler/plan.h"

#include <stdlib.h>

bool fp_plan_fill(fp_plan *plan, const fp_sampler *sampler, const fp_choices *choices,
                  fp_error *error) {
    plan->sampler = sampler;
    plan->settings = calloc(1, FP_MAX(sampler->settings_size, 1));
    if (!plan->settings)
        return fp_out_of_memory(error);
    if (!fp_choices_apply(choices, sampler->options, plan->settings, error))
        return false;
    plan->needs = sampler->needs_with ? sampler->needs_with(plan->settings) : sampler->needs;
    return !sampler->prepare || sampler->prepare(plan->settings, error);
}

void fp_plan_clear(fp_plan *plan) {
    free(plan->settings);
    *plan = (fp_plan){0};
}
