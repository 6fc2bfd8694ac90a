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
#include "table/layout.h"
#include "text/buffer.h"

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

/* The options as the command line, a preset and a config gave them. */

/* Copies `text` and `origin`. */
void fp_choices_add(fp_choices *choices, const char *name, fp_text text, const char *origin,
                    fp_layer layer);

/* Adds to an open JSON object what each option of a table comes to, unless it is neutral. */
void fp_choices_describe(const fp_choices *choices, const fp_option *table, fp_buffer *out);

void fp_choices_free(fp_choices *choices);

/* Checks that a dataset's options go together, and completes them, before any row is read. Each
 * failure is FP_FATAL. */

#define FP_CATALOG_IS_ONLY_INPUT \
    "--catalog is the only input: it does not go with paths, --from, -0 or --ext"

/* Fills the plan from the config, the preset and the flags. Every flag that is in none of the
 * groups must be an option of the chosen sampler. */
bool fp_choose_sampler(fp_dataset_options *options, const fp_option_group *groups, fp_error *error);

/* For sampling and probing, once the sampler is chosen and the inputs are named. It also parses
 * --clips, and adds the fields that other options imply. */
bool fp_check_sampling(fp_dataset_options *options, fp_error *error);

/* Fills a zeroed layout with the inputs, the filter and every name that records reserve. */
bool fp_prepare_layout(const fp_dataset_options *options, fp_layout *layout, fp_error *error);

#endif
