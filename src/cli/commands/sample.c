/* The `sample` and `probe` commands. */
#include "cli/commands/sample.h"

#include <stdlib.h>
#include <unistd.h>

#include "cli/commands/reuse_options.h"
#include "cli/commands/scene_options.h"
#include "cli/launch.h"
#include "dataset/config/config.h"
#include "dataset/choices.h"
#include "dataset/sample.h"
#include "lib/sampler/preset.h"
#include "lib/util/path.h"
#include "table/clips.h"
#include "table/registry.h"

/* The neutral ones count through the sampler and settings that they come to. */
static const fp_option sampler_options[] = {
    {.name = "sampler",
     .letter = 's',
     .argument = "NAME",
     .type = FP_OPTION_STRING,
     FP_AT(sampler),
     .fallback = FP_DEFAULT_SAMPLER,
     .help = "one of the samplers below"},
    {.name = "seed",
     .argument = "N",
     .type = FP_OPTION_INT,
     FP_AT(sampling.seed),
     .max = UINT32_MAX,
     .fallback = "0",
     .help = "seeds each video's random draws"},
    {.name = "epoch",
     .argument = "N",
     .type = FP_OPTION_INT,
     FP_AT(sampling.epoch),
     .max = UINT32_MAX,
     .fallback = "0",
     .help = "gives other draws from the same seed"},
    {.name = "draws",
     .argument = "N",
     .type = FP_OPTION_INT,
     FP_AT(sampling.draws),
     .min = 1,
     .max = FP_MAX_DRAWS,
     .fallback = "1",
     .help = "records to draw from each video or clip"},
    {.name = "preset",
     .argument = "NAME",
     .choice = fp_preset_name,
     .type = FP_OPTION_CHOICE,
     FP_AT(preset),
     .neutral = true,
     .help = "another tool's rule; flags override its parts"},
    {.name = "config",
     .argument = "FILE",
     .type = FP_OPTION_STRING,
     FP_AT(config),
     .neutral = true,
     .help = "sampler settings from YAML; flags override them"},
    {.name = "dataset",
     .argument = "NAME",
     .type = FP_OPTION_STRING,
     FP_AT(dataset),
     .neutral = true,
     .help = "which sampler block of a Lance config"},
    {0},
};

static const char *optional_field_name(size_t place) {
    return place < FP_PROBED_WITH - FP_FIRST_OPTIONAL
               ? fp_fields[FP_FIRST_OPTIONAL + place].name.data
               : NULL;
}

static bool add_fields(void *field, const char *string, fp_error *error) {
    static const fp_option one_field = {.type = FP_OPTION_CHOICE, .choice = optional_field_name};
    fp_added_fields *added = field;
    fp_text rest = fp_text_of(string);
    for (fp_text name; fp_text_split(&rest, ',', &name);) {
        int place;
        if (!fp_parse_choice(&one_field, fp_text_trim(name), &place, error))
            return false;
        fp_add_field(added, FP_FIRST_OPTIONAL + (fp_field_id)place);
    }
    return true;
}

static const fp_option field_options[] = {
    {.name = "fields",
     .argument = "LIST",
     .type = FP_OPTION_STRING,
     FP_AT(sampling.fields),
     .help = "write only these fields, in this order"},
    {.name = "add",
     .argument = "LIST",
     .type = FP_OPTION_CUSTOM,
     FP_AT(sampling.added),
     .parse = add_fields,
     .repeats = true,
     .help = "append any of slow_reason, bytes, start_time, version"},
    {.name = "raw-cells",
     FP_AT(raw_cells),
     .help = "do not guard cells that a spreadsheet would run"},
    {0},
};

static const fp_option timestamp_options[] = {
    {.name = "timestamps", FP_AT(sampling.timestamps), .help = "add each picked frame's real time"},
    {0},
};

static bool is_given(const fp_arguments *arguments, const char *name) {
    return fp_choices_find(&arguments->choices, name);
}

static bool check_foreign_flags(const fp_arguments *arguments, const fp_sampler *sampler,
                                fp_error *error) {
    for (size_t i = 0; i < arguments->choices.count; i++) {
        const fp_choice *choice = &arguments->choices.at[i];
        bool is_for_sampler =
            choice->layer == FP_FROM_FLAG && !fp_command_option(arguments->command, choice->name);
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

static bool choose_sampler(fp_arguments *arguments, fp_error *error) {
    fp_choices *choices = &arguments->choices;
    if (arguments->dataset && !arguments->config)
        return fp_fatal(error, "--dataset needs --config");
    if (arguments->config && !fp_config_load(arguments->config, arguments->dataset, choices, error))
        return false;
    if (is_given(arguments, "preset"))
        add_preset(arguments->preset, choices);
    const fp_choice *named = fp_choices_find(choices, "sampler");
    const fp_sampler *sampler = fp_sampler_find(named ? named->text : arguments->sampler, error);
    if (!sampler || !check_foreign_flags(arguments, sampler, error))
        return false;
    return fp_plan_fill(&arguments->sampling.plan, sampler, choices, error) ||
           fp_fail_in(error, "-s %s", sampler->name);
}

static bool check_catalog_use(const fp_arguments *arguments, fp_error *error) {
    const fp_sample_settings *settings = &arguments->sampling;
    const fp_sampler *sampler = settings->plan.sampler;
    const fp_inputs *inputs = &arguments->inputs;
    if (arguments->from || inputs->path_count || inputs->null_separated || inputs->extensions)
        return fp_fatal(
            error, "--catalog is the only input: it does not go with paths, --from, -0 or --ext");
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

static bool read_clips(fp_arguments *arguments, fp_error *error) {
    fp_inputs *inputs = &arguments->inputs;
    if (!fp_clips_parse(fp_text_of(arguments->clips), inputs->clip_unit, &inputs->clips, error))
        return false;
    for (const fp_clip_bound *pair = inputs->clips.at;
         pair && pair < inputs->clips.at + inputs->clips.count; pair += 2)
        if (pair[0].value < 0 ||
            (pair[0].is_time == pair[1].is_time && pair[1].value <= pair[0].value))
            return fp_fatal(error, "in '%s', a range is empty, reversed or negative",
                            arguments->clips);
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

static bool choose_inputs(fp_arguments *arguments, fp_error *error) {
    fp_inputs *inputs = &arguments->inputs;
    inputs->paths = arguments->operands.at;
    inputs->path_count = arguments->operands.count;
    inputs->list = arguments->catalog ? arguments->catalog : arguments->from;
    inputs->rows = arguments->catalog ? FP_ROWS_HOLD_FACTS : FP_ROWS_NAME_VIDEOS;
    if (!inputs->list && inputs->path_count == 1 && !strcmp(inputs->paths[0], "-")) {
        inputs->path_count = 0;
        inputs->list = "-";
    }
    if (!inputs->list && !inputs->path_count && !inputs->root && !inputs->null_separated) {
        inputs->paths = (char *const *)inputs->prefixes.at;
        inputs->path_count = inputs->prefixes.count;
    }
    bool nothing_named = !inputs->path_count && !inputs->root;
    if (!inputs->list && (inputs->null_separated || (nothing_named && !isatty(STDIN_FILENO))))
        inputs->list = "-";
    if (!inputs->list && nothing_named)
        return fp_fatal(
            error,
            "no inputs: name videos, folders, --from or --catalog; see 'framepick %s --help'",
            arguments->command->name);
    if (!check_column_options(inputs, error))
        return false;
    if (inputs->null_separated && fp_named_format(inputs) != &fp_plain_list_format)
        return fp_fatal(error, "-0 is for a plain list, not for this --from-format");
    if (arguments->clips && !read_clips(arguments, error))
        return fp_fail_in(error, "--clips");
    return !arguments->catalog || check_catalog_use(arguments, error);
}

static const fp_format *choose_format(const fp_arguments *arguments, fp_error *error) {
    const char *output = arguments->output ? arguments->output : "";
    const fp_format *format =
        is_given(arguments, "format") ? fp_formats[arguments->format] : fp_format_of_output(output);
    if (format)
        return format;
    if (fp_text_find_word("xlsx|gz|zst", '|', fp_path_extension(fp_text_of(output))) < 0)
        return &fp_jsonl_format;
    fp_error_set(error, FP_FATAL,
                 "-o %s: framepick writes Parquet, or plain JSON Lines, CSV, TSV or text; convert "
                 "or compress that afterwards",
                 output);
    return NULL;
}

static bool check_format(const fp_arguments *arguments, const fp_format *format, fp_error *error) {
    if (format->is_binary && !arguments->output && isatty(STDOUT_FILENO))
        return fp_fatal(error, "%s is not written to a terminal: give -o", format->name);
    if (format->is_binary && arguments->inputs.raw_names)
        return fp_fatal(error, "text in %s must be UTF-8, so --raw-names cannot apply",
                        format->name);
    return true;
}

bool fp_settle_sampling(fp_arguments *arguments, fp_error *error) {
    if (arguments->command->takes_sampler && !choose_sampler(arguments, error))
        return false;
    if (!fp_check_scene_options(arguments, error) || !choose_inputs(arguments, error))
        return false;
    return fp_settle_reuse(arguments, error);
}

static int run(fp_arguments *arguments, fp_error *error) {
    if (!fp_settle_sampling(arguments, error))
        return FP_EXIT_TROUBLE;
    const fp_format *format = choose_format(arguments, error);
    if (!format || !check_format(arguments, format, error))
        return FP_EXIT_TROUBLE;
    arguments->output_format = format;

    const fp_sampler *sampler = arguments->sampling.plan.sampler;
    fp_buffer described = {0};
    fp_put_format(&described, ",\"input\":\"%s\",\"--format\":\"%s\"",
                  arguments->catalog ? "a catalog" : "videos", format->name);
    if (sampler)
        fp_choices_describe(&arguments->choices, sampler->options, &described);
    fp_describe_scene_options(&arguments->sampling.analysis, &described);

    fp_sampling sampling = {.settings = &arguments->sampling,
                            .inputs = &arguments->inputs,
                            .writer = {.format = format, .raw_cells = arguments->raw_cells}};
    fp_task task = fp_sampling_task(&sampling);
    int status = fp_launch(arguments, &task, fp_buffer_text(&described), error);
    fp_buffer_free(&described);
    fp_sampling_free(&sampling);
    return status;
}

/* clang-format off */
#define INPUT_TO_OUTPUT_GROUPS \
    {"Input", fp_list_options}, {NULL, fp_root_options}, {NULL, fp_column_options}, \
    {NULL, fp_frame_options}, {"Clips", fp_clip_options}, \
    {"Scenes", fp_scene_options}, {"Counting", fp_count_options}, {NULL, fp_reuse_options}, \
    {"Output", fp_output_options}, {NULL, fp_format_options}, {NULL, field_options}, \
    {NULL, fp_reject_options}
/* clang-format on */

const fp_command fp_sample_command = {
    .name = "sample",
    .operands = "[OPTION]... [PATH]...",
    .summary = "Videos in, frame indices out",
    .examples = "  framepick sample -n 8 videos/ > manifest.jsonl\n"
                "  find . -name '*.mp4' -print0 | framepick sample -0 -s adaptive --lengths 17,33\n"
                "  framepick sample --catalog catalog.jsonl --config lance.yaml --epoch 3\n",
    .groups = (const fp_option_group[]){{"Sampler", sampler_options},
                                        INPUT_TO_OUTPUT_GROUPS,
                                        {NULL, timestamp_options},
                                        FP_RUN_GROUPS,
                                        {0}},
    .takes_sampler = true,
    .run = run,
};

const fp_command fp_probe_command = {
    .name = "probe",
    .operands = "[OPTION]... [PATH]...",
    .summary = "Videos in, a catalog out: exact frame counts, rates and sizes",
    .examples = "  framepick probe videos/ -o catalog.jsonl\n"
                "  framepick probe --root /data --from train.csv -o catalog.csv\n"
                "  framepick probe --detect-scenes --scores videos/ -o catalog.jsonl\n"
                "  framepick probe --from all.txt --shard 3/64 --resume -o 'part-{shard}.jsonl'\n",
    .groups = (const fp_option_group[]){INPUT_TO_OUTPUT_GROUPS, FP_RUN_GROUPS, {0}},
    .run = run,
};
