#include "dataset/options.h"

#include <stdlib.h>

#include "dataset/choices.h"
#include "lib/remote/remote.h"

const fp_option *fp_find_option(const fp_option_group *groups, const char *name) {
    const fp_option *option = NULL;
    for (const fp_option_group *group = groups; !option && group->options; group++)
        option = fp_option_find(group->options, name);
    return option;
}

void fp_each_option(const fp_option_group *groups, bool with_samplers,
                    void (*visit)(void *context, const fp_option *option), void *context) {
    for (const fp_option_group *group = groups; group->options; group++)
        for (const fp_option *option = group->options; option->name; option++)
            visit(context, option);
    for (size_t i = 0; with_samplers && fp_samplers[i]; i++) {
        for (const fp_option *option = fp_samplers[i]->options; option && option->name; option++) {
            size_t first = 0;
            while (!fp_option_find(fp_samplers[first]->options, option->name))
                first++;
            if (first == i)
                visit(context, option);
        }
    }
}

bool fp_apply_options(fp_dataset_options *options, const fp_option_group *groups, fp_error *error) {
    for (const fp_option_group *group = groups; group->options; group++)
        if (!fp_choices_apply(&options->choices, group->options, options, error))
            return false;
    return true;
}

bool fp_connect_remote(fp_dataset_options *options, double timeout_seconds, fp_error *error) {
    fp_inputs *inputs = &options->inputs;
    if (!inputs->prefixes.count)
        return true;
    if (inputs->frame_rate.num)
        return fp_fatal(
            error, "--frame-folders does not go with --remote: each image would cost a request");
    double seconds = timeout_seconds ? timeout_seconds : FP_USUAL_PATIENCE_SECONDS;
    inputs->remote = fp_remote_create(inputs->prefixes.at, inputs->prefixes.count, seconds, error);
    if (inputs->remote)
        return true;
    error->cause = FP_FATAL;
    return fp_fail_in(error, "--remote");
}

void fp_dataset_options_free(fp_dataset_options *options) {
    fp_choices_free(&options->choices);
    fp_plan_clear(&options->sampling.plan);
    free(options->sampling.reuse.at);
    free(options->inputs.prefixes.at);
    free(options->inputs.clips.at);
    fp_remote_destroy(options->inputs.remote);
}
