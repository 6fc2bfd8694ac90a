/* The options of a dataset: its inputs, its sampler, and what its records hold.
 *
 * The command and Python take the same options, from the same tables. Both front ends take these
 * steps before any row is read:
 *
 *   1. fp_choices_add for each option that the user gave, as text
 *   2. fp_apply_options and fp_connect_remote
 *   3. name the inputs, in `inputs`
 *   4. fp_choose_sampler, if it samples, and fp_check_sampling, if it samples or probes
 *   5. fp_prepare_layout
 *
 * The last two steps are in prepare.h. */
#ifndef FP_DATASET_OPTIONS_H
#define FP_DATASET_OPTIONS_H

#include "dataset/input/enumerator.h"
#include "lib/analysis/analysis.h"
#include "lib/sampler/choices.h"
#include "lib/sampler/plan.h"
#include "table/fields.h"
#include "table/filter.h"
#include "table/inputs.h"
#include "text/buffer.h"

/* The optional fields of a run's records, each once, in the order in which --add names them. */
typedef struct {
    fp_field_id at[FP_NO_FIELD - FP_FIRST_OPTIONAL];
    size_t count;
    fp_field_set set; /* the same fields as bits, and clip_box, which stands with the scores */
} fp_added_fields;

static inline void fp_add_field(fp_added_fields *added, fp_field_id field) {
    if (field >= FP_FIRST_OPTIONAL && !fp_field_is_in(added->set, field))
        added->at[added->count++] = field;
    added->set |= fp_field_bit(field);
}

/* What `sample` and `probe` are asked for. */
typedef struct {
    fp_plan plan; /* for probe, its sampler is NULL */
    int64_t seed, epoch, draws;
    int least_tier; /* --count, as an fp_tier */
    bool strict, timestamps;
    const char *fields; /* --fields as it was given, or NULL */
    fp_added_fields added;
    fp_analysis_settings analysis;
    fp_strings reuse; /* the catalogs of --reuse */
} fp_sample_settings;

static inline bool fp_analyses_videos(const fp_sample_settings *settings) {
    return fp_analysis_decodes(&settings->analysis) || fp_analysis_splits(&settings->analysis);
}

static inline bool fp_adds_field(const fp_sample_settings *settings, fp_field_id field) {
    return fp_field_is_in(settings->added.set, field);
}

/* The fields that sampling adds to a record, between its facts and its scores. */
static inline fp_field_set fp_sampled_fields(const fp_sample_settings *settings, bool has_clips) {
    const fp_sampler *sampler = settings->plan.sampler;
    fp_field_set fields = has_clips ? fp_field_bit(FP_CLIPS) : 0;
    if (!sampler)
        return fields;
    fields |= fp_field_bit(FP_SAMPLER) | fp_field_bit(FP_SAMPLERS_OWN) | fp_field_bit(FP_INDICES);
    if (has_clips && !sampler->joins_clips)
        fields |= fp_field_bit(FP_CLIP_NUMBER);
    if (settings->draws > 1)
        fields |= fp_field_bit(FP_DRAW);
    if (settings->timestamps)
        fields |= fp_field_bit(FP_TIMESTAMPS);
    return fields;
}

/* Start with a zeroed one. Strings are NULL where the option was not given. */
typedef struct {
    fp_choices choices; /* every option as the text that was given, the samplers' own too */

    const char *sampler, *config, *dataset, *clips;
    int preset;
    fp_sample_settings sampling;
    fp_inputs inputs;
    fp_filter filter;
    fp_shard shard;
    int shard_rule; /* an fp_shard_rule */
} fp_dataset_options;

/* The tables. Their offsets are within fp_dataset_options. */
extern const fp_option fp_sampler_options[], fp_video_options[], fp_where_options[],
    fp_root_options[], fp_column_options[], fp_frame_options[], fp_clip_options[],
    fp_scene_options[], fp_count_options[], fp_reuse_options[], fp_add_options[],
    fp_timestamp_options[], fp_raw_name_options[], fp_shard_options[];

/* A front end lists the tables that it takes as groups, and ends the list with a zeroed one. */
typedef struct {
    const char *title; /* the heading in --help; NULL continues the group before */
    const fp_option *options;
} fp_option_group;

/* Finds an option by its long name, or returns NULL. The samplers' own options are in no group. */
const fp_option *fp_find_option(const fp_option_group *groups, const char *name);

/* Calls `visit` for each option of the groups, then for those of the samplers. An option that
 * several samplers have, such as --rate, is visited once. */
void fp_each_option(const fp_option_group *groups, bool with_samplers,
                    void (*visit)(void *context, const fp_option *option), void *context);

/* Notes that the option `name` was given the value `text`. It copies `text` and `origin`. */
void fp_choices_add(fp_choices *choices, const char *name, fp_text text, const char *origin,
                    fp_layer layer);

/* Adds each option of a table to an open JSON object, with its value or its default:
 * "--seed":"7". A job saves these, to refuse other settings when it resumes. Options that are
 * marked `keeps_output` are left out. */
void fp_choices_describe(const fp_choices *choices, const fp_option *table, fp_buffer *out);

void fp_choices_free(fp_choices *choices);

static inline bool fp_is_given(const fp_dataset_options *options, const char *name) {
    return fp_choices_find(&options->choices, name);
}

/* Parses the groups' options from `choices` into their members. fp_choose_sampler does that for the
 * sampler's own options. */
bool fp_apply_options(fp_dataset_options *options, const fp_option_group *groups, fp_error *error);

/* Makes the client for --remote, if that is given. A timeout of 0 is the default. */
bool fp_connect_remote(fp_dataset_options *options, double timeout_seconds, fp_error *error);

void fp_dataset_options_free(fp_dataset_options *options);

#endif
