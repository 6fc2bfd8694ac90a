#include "dataset/options.h"

#include <stdlib.h>

#include "dataset/config.h"
#include "dataset/probed_with.h"
#include "lib/remote/remote.h"
#include "lib/sampler/preset.h"
#include "table/clips.h"
#include "table/template.h"
#include "text/json.h"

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

void fp_choices_add(fp_choices *choices, const char *name, fp_text text, const char *origin,
                    fp_layer layer) {
    *(fp_choice *)FP_APPEND(choices) =
        (fp_choice){name, fp_duplicate(text), fp_duplicate(fp_text_of(origin)), layer};
}

void fp_choices_describe(const fp_choices *choices, const fp_option *table, fp_buffer *out) {
    fp_buffer name = {0}, text = {0};
    for (const fp_option *option = table; option && option->name; option++) {
        name.size = text.size = 0;
        for (size_t i = 0; i < choices->count; i++)
            if (fp_choice_wins(choices, table, option, &choices->at[i]))
                fp_put_format(&text, "%s%s", text.size ? " " : "", choices->at[i].text);
        if (option->neutral || (!text.size && !option->fallback))
            continue;
        fp_put_format(&name, "--%s", option->name);
        fp_put_json_key(out, name.data);
        fp_put_json_string(out, text.size ? fp_buffer_text(&text) : fp_text_of(option->fallback));
    }
    fp_buffer_free(&name);
    fp_buffer_free(&text);
}

void fp_choices_free(fp_choices *choices) {
    for (size_t i = 0; i < choices->count; i++) {
        free((char *)choices->at[i].text);
        free((char *)choices->at[i].origin);
    }
    free(choices->at);
}

static bool reads_catalog(const fp_dataset_options *options) {
    return options->inputs.rows == FP_ROWS_HOLD_FACTS;
}

/* Refuses a flag that belongs to another sampler. */
static bool check_foreign_flags(const fp_dataset_options *options, const fp_option_group *groups,
                                const fp_sampler *sampler, fp_error *error) {
    for (size_t i = 0; i < options->choices.count; i++) {
        const fp_choice *choice = &options->choices.at[i];
        bool is_for_sampler =
            choice->layer == FP_FROM_FLAG && !fp_find_option(groups, choice->name);
        if (is_for_sampler &&
            !fp_sampler_check_option(sampler, choice->name, choice->origin, error))
            return false;
    }
    return true;
}

static void add_preset(int preset, fp_choices *choices) {
    for (const fp_setting *each = fp_preset_settings(preset); each->name; each++)
        fp_choices_add(choices, each->name, fp_text_of(each->value), "--preset", FP_FROM_PRESET);
}

bool fp_choose_sampler(fp_dataset_options *options, const fp_option_group *groups,
                       fp_error *error) {
    fp_choices *choices = &options->choices;
    if (options->dataset && !options->config)
        return fp_fatal(error, "--dataset needs --config");
    if (options->config && !fp_config_load(options->config, options->dataset, choices, error))
        return false;
    if (fp_is_given(options, "preset"))
        add_preset(options->preset, choices);
    const fp_choice *named = fp_choices_find(choices, "sampler");
    const fp_sampler *sampler = fp_sampler_find(named ? named->text : options->sampler, error);
    if (!sampler || !check_foreign_flags(options, groups, sampler, error))
        return false;
    return fp_plan_fill(&options->sampling.plan, sampler, choices, error) ||
           fp_fail_in(error, "-s %s", sampler->name);
}

static bool check_catalog_use(const fp_dataset_options *options, fp_error *error) {
    const fp_sample_settings *settings = &options->sampling;
    const fp_sampler *sampler = settings->plan.sampler;
    const fp_inputs *inputs = &options->inputs;
    if (inputs->extensions)
        return fp_fatal(error, FP_CATALOG_IS_ONLY_INPUT);
    if (settings->strict || settings->least_tier)
        return fp_fatal(
            error,
            "--catalog opens no video, so --count and --strict cannot apply: give them to probe");
    if (settings->added.count)
        return fp_fatal(error, "--catalog opens no video, so --add cannot apply: give it to probe, "
                               "and its fields pass through");
    if (settings->plan.needs)
        return fp_fatal(
            error, "the %s sampler needs each frame's real time, which --catalog lacks: use --from",
            sampler->name);
    if (settings->timestamps)
        return fp_fatal(
            error, "--timestamps needs each frame's real time, which --catalog lacks: use --from");
    if (inputs->clip_unit == FP_CLIPS_IN_SECONDS || fp_clips_need_times(&inputs->clips))
        return fp_fatal(error, "clips in seconds need each frame's real time, which --catalog "
                               "lacks: give them to probe, which turns them into frames");
    return true;
}

static bool read_clips(fp_dataset_options *options, fp_error *error) {
    fp_inputs *inputs = &options->inputs;
    if (!fp_clips_parse(fp_text_of(options->clips), inputs->clip_unit, &inputs->clips, error))
        return false;
    for (const fp_clip_bound *pair = inputs->clips.at;
         pair && pair < inputs->clips.at + inputs->clips.count; pair += 2)
        if (pair[0].value < 0 ||
            (pair[0].is_time == pair[1].is_time && pair[1].value <= pair[0].value))
            return fp_fatal(error, "in '%s', a range is empty, reversed or negative",
                            options->clips);
    return inputs->clips.count || fp_fatal(error, "it names no range");
}

static bool check_column_options(const fp_inputs *inputs, fp_error *error) {
    if (!inputs->start_column != !inputs->end_column)
        return fp_fatal(error, "--start-column and --end-column go together");
    if (inputs->video_column && (inputs->path_column || inputs->path_template))
        return fp_fatal(error, "--video-column and the options for a path exclude each other");
    bool is_for_list = inputs->format || inputs->path_column || inputs->path_template;
    bool is_for_rows = inputs->clips_column || inputs->start_column;
    if (!inputs->list && (is_for_list || (is_for_rows && !fp_paths_may_hold_rows(inputs))))
        return fp_fatal(error, "--from-format and the column options need --from or --catalog");
    return true;
}

/* The name of a given option that only tunes --detect-scenes, or NULL. */
static const char *find_tuning_option(const fp_dataset_options *options) {
    static const char *const with_values[] = {"scene-sensitivity", "min-scene"};
    for (size_t i = 0; i < FP_COUNT(with_values); i++)
        if (fp_is_given(options, with_values[i]))
            return with_values[i];
    return options->sampling.analysis.trims_transitions ? "trim-transitions" : NULL;
}

static bool check_scene_options(const fp_dataset_options *options, fp_error *error) {
    const char *tuning = find_tuning_option(options);
    if (tuning && !options->sampling.analysis.detects_scenes)
        return fp_fatal(error, "--%s needs --detect-scenes", tuning);
    if (reads_catalog(options) && fp_analyses_videos(&options->sampling))
        return fp_fatal(error, "--catalog opens no video, so --detect-scenes and --scores cannot "
                               "apply: give them to probe, and its catalog keeps what they find");
    return true;
}

static bool check_reuse(const fp_dataset_options *options, fp_error *error) {
    const fp_sample_settings *settings = &options->sampling;
    const char *list = options->inputs.list;
    if (reads_catalog(options))
        return fp_fatal(error, "--catalog opens no video, so --reuse cannot apply: use --from");
    if (settings->plan.needs)
        return fp_fatal(error, "the %s sampler needs each frame's real time, which --reuse lacks",
                        settings->plan.sampler->name);
    if (settings->timestamps)
        return fp_fatal(error, "--timestamps needs each frame's real time, which --reuse lacks");
    int piped = list && !strcmp(list, "-");
    for (size_t i = 0; i < settings->reuse.count; i++)
        piped += !strcmp(settings->reuse.at[i], "-");
    if (piped > 1)
        return fp_fatal(error,
                        "standard input cannot hold both the inputs and --reuse, or two catalogs");
    return true;
}

static bool names_field(const char *list, fp_field_id field) {
    fp_text rest = fp_text_of(list);
    for (fp_text name; fp_text_split(&rest, ',', &name);)
        if (fp_text_equal(fp_text_trim(name), fp_fields[field].name))
            return true;
    return false;
}

/* Without probed_with, --reuse would take the rows for those of a run with default settings. */
static bool check_fields(const fp_sample_settings *settings, fp_error *error) {
    const char *fields = settings->fields;
    if (!fields || settings->plan.sampler || names_field(fields, FP_PROBED_WITH))
        return true;
    if (!names_field(fields, FP_VERSION) || !names_field(fields, FP_COUNTED_BY))
        return true;
    return fp_fatal(error, "--fields: with these options, version and counted_by need probed_with "
                           "beside them, for --reuse to know how they were found");
}

/* --reuse implies --add version, and a version needs probed_with unless the settings are the
 * default ones. */
static bool add_implied_fields(fp_dataset_options *options, fp_error *error) {
    fp_sample_settings *settings = &options->sampling;
    if (settings->reuse.count && !fp_field_is_in(settings->added.set, FP_VERSION)) {
        fp_add_field(&settings->added, FP_VERSION);
        fp_choices_add(&options->choices, "add", fp_fields[FP_VERSION].name, "--reuse",
                       FP_FROM_FLAG);
    }
    if (!fp_field_is_in(settings->added.set, FP_VERSION) ||
        !fp_has_probe_settings(settings, &options->inputs))
        return true;
    fp_add_field(&settings->added, FP_PROBED_WITH);
    return check_fields(settings, error);
}

bool fp_check_sampling(fp_dataset_options *options, fp_error *error) {
    if (!check_scene_options(options, error) || !check_column_options(&options->inputs, error))
        return false;
    if (options->clips && !read_clips(options, error))
        return fp_fail_in(error, "--clips");
    if (reads_catalog(options) && !check_catalog_use(options, error))
        return false;
    if (options->sampling.reuse.count && !check_reuse(options, error))
        return false;
    return add_implied_fields(options, error);
}

bool fp_prepare_layout(const fp_dataset_options *options, fp_layout *layout, fp_error *error) {
    const fp_inputs *inputs = layout->inputs = &options->inputs;
    fp_names_start(&layout->names);
    for (const fp_sampler *const *sampler = fp_samplers; *sampler; sampler++)
        for (const fp_sampler_field *field = (*sampler)->fields; field && field->name; field++)
            fp_names_reserve(&layout->names, fp_text_of(field->name), FP_SAMPLERS_OWN);
    const fp_added_fields *added = &options->sampling.added;
    for (size_t i = 0; i < added->count; i++)
        fp_names_reserve(&layout->names, fp_fields[added->at[i]].name, added->at[i]);
    if (fp_field_is_in(added->set, FP_VERSION)) /* also where no record has it */
        fp_names_reserve(&layout->names, fp_fields[FP_PROBED_WITH].name, FP_PROBED_WITH);
    if (fp_analyses_videos(&options->sampling))
        for (fp_field_id field = FP_FIRST_SCORE; field <= FP_CONTENT_BOX; field++)
            fp_names_reserve(&layout->names, fp_fields[field].name, field);
    layout->filter = options->filter;
    fp_filter_classify(&layout->filter, &layout->names);

    if (inputs->path_template && !fp_template_check(inputs->path_template, error))
        return fp_fail_in(error, "--path-template");
    return !inputs->scenes || fp_template_check(inputs->scenes, error) ||
           fp_fail_in(error, "--scenes");
}
