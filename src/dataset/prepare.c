#include "dataset/prepare.h"

#include "dataset/config.h"
#include "dataset/probed_with.h"
#include "lib/sampler/choices.h"
#include "table/clips.h"
#include "table/columns.h"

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
    if (!fp_plan_fill(&options->sampling.plan, sampler, choices, error))
        return fp_fail_in(error, "-s %s", sampler->name);
    return true;
}

static bool reads_catalog(const fp_dataset_options *options) {
    return options->inputs.rows == FP_ROWS_HOLD_FACTS;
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
    if (settings->added.set)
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

/* A frame number and a time cannot be compared before the video is open. */
static bool is_possible_range(fp_clip_bound start, fp_clip_bound end) {
    return start.value >= 0 && (start.is_time != end.is_time || start.value < end.value);
}

static bool read_clips(fp_dataset_options *options, fp_error *error) {
    fp_clip_bounds *clips = &options->inputs.clips;
    if (!fp_clips_parse(fp_text_of(options->clips), options->inputs.clip_unit, clips, error))
        return false;
    if (!clips->count)
        return fp_fatal(error, "it names no range");
    for (size_t i = 0; i < clips->count; i += 2)
        if (!is_possible_range(clips->at[i], clips->at[i + 1]))
            return fp_fatal(error, "in '%s', a range is empty, reversed or negative",
                            options->clips);
    return true;
}

static bool check_column_options(const fp_inputs *inputs, fp_error *error) {
    if (!inputs->start_column != !inputs->end_column)
        return fp_fatal(error, "--start-column and --end-column go together");
    if (inputs->video_column && (inputs->path_column || inputs->path_template))
        return fp_fatal(error, "--video-column and the options for a path exclude each other");
    bool is_for_list = inputs->format || inputs->path_column || inputs->path_template;
    bool is_for_rows = inputs->clips_column || inputs->start_column ||
                       (inputs->per_clip.count && !inputs->sidecars.count);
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
        return fp_fatal(
            error, "--catalog opens no video, so --detect-scenes, --max-scene and --scores "
                   "cannot apply: give them to probe --from, and its catalog keeps what they find");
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

/* Refuses a --fields that leaves probed_with out of a catalog that could be reused. A later --reuse
 * would take its rows for those of a run with default settings. */
static bool check_fields(const fp_sample_settings *settings, fp_error *error) {
    const char *fields = settings->fields;
    if (!fields || settings->plan.sampler || names_field(fields, FP_PROBED_WITH))
        return true;
    if (!names_field(fields, FP_VERSION) || !names_field(fields, FP_COUNTED_BY))
        return true;
    return fp_fatal(error, "--fields: with these options, version and counted_by need probed_with "
                           "beside them, for --reuse to know how they were found");
}

/* --add clip_box implies --scores, and --reuse implies --add version. A version needs probed_with
 * unless the settings are the default ones. */
static bool add_implied_fields(fp_dataset_options *options, fp_error *error) {
    fp_sample_settings *settings = &options->sampling;
    settings->analysis.gives_scores |= fp_adds_field(settings, FP_CLIP_BOX);
    if (settings->reuse.count && !fp_adds_field(settings, FP_VERSION)) {
        fp_add_field(&settings->added, FP_VERSION);
        fp_choices_add(&options->choices, "add", fp_fields[FP_VERSION].name, "--reuse",
                       FP_FROM_FLAG);
    }
    if (!fp_adds_field(settings, FP_VERSION) || !fp_needs_probed_with(settings, &options->inputs))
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
    const fp_inputs *inputs = &options->inputs;
    layout->inputs = inputs;
    fp_names_start(&layout->names);
    for (const fp_sampler *const *sampler = fp_samplers; *sampler; sampler++)
        for (const fp_sampler_field *field = (*sampler)->fields; field && field->name; field++)
            fp_names_reserve(&layout->names, fp_text_of(field->name), FP_SAMPLERS_OWN);
    const fp_added_fields *added = &options->sampling.added;
    for (size_t i = 0; i < added->count; i++)
        fp_names_reserve(&layout->names, fp_fields[added->at[i]].name, added->at[i]);
    if (fp_field_is_in(added->set, FP_VERSION)) /* even if this run does not write it */
        fp_names_reserve(&layout->names, fp_fields[FP_PROBED_WITH].name, FP_PROBED_WITH);
    if (fp_field_is_in(added->set, FP_CLIP_BOX))
        fp_names_reserve(&layout->names, fp_fields[FP_CLIP_BOX].name, FP_CLIP_BOX);
    layout->analyses_videos = fp_analyses_videos(&options->sampling);
    if (layout->analyses_videos)
        for (fp_field_id field = FP_FIRST_SCORE; field <= FP_CONTENT_BOX; field++)
            fp_names_reserve(&layout->names, fp_fields[field].name, field);
    layout->filter = options->filter;
    fp_filter_classify(&layout->filter, &layout->names);

    if (inputs->path_template && !fp_template_check(inputs->path_template, error))
        return fp_fail_in(error, "--path-template");
    if (inputs->scenes && !fp_template_check(inputs->scenes, error))
        return fp_fail_in(error, "--scenes");
    return true;
}
