/* The options of a dataset: its inputs, its sampler, and what its records hold.
 *
 * The command and Python take the same options, from the same tables. A front end collects what the
 * user gave in `choices`, applies its tables, names the inputs, and then has dataset/prepare.h
 * check the whole. */
#ifndef FP_DATASET_OPTIONS_H
#define FP_DATASET_OPTIONS_H

#include "dataset/input/shard.h"
#include "dataset/settings.h"
#include "lib/sampler/choices.h"
#include "table/filter.h"
#include "table/inputs.h"

/* Start with a zeroed one. Strings are NULL where the option was not given. */
typedef struct {
    fp_choices choices; /* every option as it was given, the samplers' own too */

    const char *sampler, *config, *dataset, *clips;
    int preset;
    fp_sample_settings sampling;
    fp_inputs inputs;
    fp_filter filter;
    fp_shard shard;
    int shard_rule; /* an fp_shard_rule */
} fp_dataset_options;

/* Their offsets are within fp_dataset_options. */
extern const fp_option fp_sampler_options[], fp_video_options[], fp_root_options[],
    fp_column_options[], fp_frame_options[], fp_clip_options[], fp_scene_options[],
    fp_count_options[], fp_reuse_options[], fp_add_options[], fp_timestamp_options[],
    fp_raw_name_options[], fp_shard_options[];

/* The tables that a front end takes. A list of them ends with a group that has no options. */
typedef struct {
    const char *title; /* for --help; NULL continues the group before it */
    const fp_option *options;
} fp_option_group;

/* Finds an option in the groups, which do not hold the samplers' own. */
const fp_option *fp_find_option(const fp_option_group *groups, const char *name);

/* Calls `visit` once for each option's name: those of the groups, then those of the samplers. */
void fp_each_option(const fp_option_group *groups, bool with_samplers,
                    void (*visit)(void *context, const fp_option *option), void *context);

static inline bool fp_is_given(const fp_dataset_options *options, const char *name) {
    return fp_choices_find(&options->choices, name);
}

/* Sets the groups' options from `choices`. The samplers' own wait there for fp_choose_sampler. */
bool fp_apply_options(fp_dataset_options *options, const fp_option_group *groups, fp_error *error);

/* Makes the client for the prefixes of --remote, if there are any. 0 seconds is the usual time. */
bool fp_connect_remote(fp_dataset_options *options, double timeout_seconds, fp_error *error);

void fp_dataset_options_free(fp_dataset_options *options);

#endif
