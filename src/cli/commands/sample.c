/* The `sample` and `probe` commands. */
#include <stdlib.h>
#include <unistd.h>

#include "cli/config/config.h"
#include "cli/launch.h"
#include "lib/sampler/preset.h"
#include "lib/util/path.h"
#include "table/clips.h"

/* The neutral ones count through the sampler and settings that they come to. */
static const fp_option sampler_options[] = {
    {.name = "sampler",
     .letter = 's',
     .argument = "NAME",
     .type = FP_OPTION_STRING,
     FP_AT(sampler),
     .fallback = "fixed",
     .help = "one of the samplers below"},
    {.name = "seed",
     .argument = "N",
     .type = FP_OPTION_INT,
     FP_AT(plan.seed),
     .max = UINT32_MAX,
     .fallback = "0",
     .help = "seeds each video's random draws"},
    {.name = "epoch",
     .argument = "N",
     .type = FP_OPTION_INT,
     FP_AT(plan.epoch),
     .max = UINT32_MAX,
     .fallback = "0",
     .help = "gives other draws from the same seed"},
    {.name = "draws",
     .argument = "N",
     .type = FP_OPTION_INT,
     FP_AT(plan.draws),
     .min = 1,
     .max = FP_MAX_DRAWS,
     .fallback = "1",
     .help = "records to draw from each video or clip"},
    {.name = "preset",
     .argument = FP_PRESET_NAMES,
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

static const fp_option format_options[] = {
    {.name = "format",
     .argument = FP_OUTPUT_FORMATS,
     .type = FP_OPTION_CHOICE,
     FP_AT(format),
     .neutral = true,
     .help = "by default from the extension of -o, else jsonl"},
    {.name = "fields",
     .argument = "LIST",
     .type = FP_OPTION_STRING,
     FP_AT(plan.fields),
     .help = "write only these fields, in this order"},
    {.name = "raw-cells",
     FP_AT(raw_cells),
     .help = "do not guard cells that a spreadsheet would run"},
    {0},
};

static const fp_option timestamp_options[] = {
    {.name = "timestamps", FP_AT(plan.timestamps), .help = "add each picked frame's real time"},
    {0},
};

static bool is_given(const fp_arguments *arguments, const char *name) {
    return fp_choices_find(&arguments->choices, name);
}

static bool check_foreign_flags(const fp_arguments *arguments, const fp_sampler *sampler,
                                fp_error *error) {
    for (size_t i = 0; i < arguments->choices.count; i++) {
        const fp_choice *choice = &arguments->choices.at[i];
        if (choice->layer != FP_FROM_FLAG || fp_command_option(arguments->command, choice->name) ||
            fp_option_find(sampler->options, choice->name))
            continue;
        fp_buffer takers = {0};
        for (const fp_sampler *const *other = fp_samplers; *other; other++)
            if (fp_option_find((*other)->options, choice->name))
                fp_put_format(&takers, "%s%s", takers.size ? ", " : "", (*other)->name);
        fp_error_set(error, FP_FATAL, "the %s sampler does not take %s; it is for -s %s",
                     sampler->name, choice->origin, fp_buffer_string(&takers));
        fp_buffer_free(&takers);
        return false;
    }
    return true;
}

/* *settings is for free(), even after a failure. */
static bool choose_sampler(fp_arguments *arguments, void **settings, fp_error *error) {
    fp_choices *choices = &arguments->choices;
    if (arguments->dataset && !arguments->config)
        return fp_fatal(error, "--dataset needs --config");
    if (arguments->config && !fp_config_load(arguments->config, arguments->dataset, choices, error))
        return false;
    if (is_given(arguments, "preset"))
        fp_preset_add(arguments->preset, choices);
    const fp_choice *named = fp_choices_find(choices, "sampler");
    const fp_sampler *sampler = fp_sampler_find(named ? named->text : arguments->sampler, error);
    if (!sampler || !check_foreign_flags(arguments, sampler, error))
        return false;
    arguments->plan.sampler = sampler;
    arguments->plan.settings = *settings = fp_allocate(1, sampler->settings_size);
    return (fp_choices_apply(choices, sampler->options, *settings, error) &&
            (!sampler->prepare || sampler->prepare(*settings, error))) ||
           fp_fail_in(error, "-s %s", sampler->name);
}

static bool check_catalog_use(const fp_arguments *arguments, fp_error *error) {
    const fp_sample_plan *plan = &arguments->plan;
    const fp_inputs *inputs = &arguments->inputs;
    if (arguments->from || inputs->path_count || inputs->null_separated || inputs->extensions)
        return fp_fatal(
            error, "--catalog is the only input: it does not go with paths, --from, -0 or --ext");
    if (plan->strict || plan->least_tier)
        return fp_fatal(
            error,
            "--catalog opens no video, so --count and --strict cannot apply: give them to probe");
    if (plan->sampler && plan->sampler->needs)
        return fp_fatal(
            error, "the %s sampler needs each frame's real time, which --catalog lacks: use --from",
            plan->sampler->name);
    if (plan->timestamps)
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
    bool nothing_named = !inputs->path_count && !inputs->root;
    if (!inputs->list && (inputs->null_separated || (nothing_named && !isatty(STDIN_FILENO))))
        inputs->list = "-";
    if (!inputs->list && nothing_named)
        return fp_fatal(
            error,
            "no inputs: name videos, folders, --from or --catalog; see 'framepick %s --help'",
            arguments->command->name);
    if (!inputs->list &&
        (inputs->format || inputs->path_column || inputs->path_template || inputs->clips_column))
        return fp_fatal(error, "--from-format and the column options need --from or --catalog");
    if (inputs->null_separated && inputs->format > FP_LIST_PATHS)
        return fp_fatal(error, "-0 is for a plain list, not for this --from-format");
    if (arguments->clips && !read_clips(arguments, error))
        return fp_fail_in(error, "--clips");
    return !arguments->catalog || check_catalog_use(arguments, error);
}

static bool choose_format(fp_arguments *arguments, fp_error *error) {
    fp_text extension = fp_path_extension(fp_text_of(arguments->output ? arguments->output : ""));
    if (is_given(arguments, "format"))
        return true;
    arguments->format = FP_MAX(fp_text_find_word("jsonl|csv|tsv", '|', extension), FP_JSONL);
    return fp_text_find_word("parquet|xlsx|gz|zst", '|', extension) < 0 ||
           fp_fatal(error,
                    "-o %s: framepick writes plain JSON Lines, CSV, TSV or text; convert or "
                    "compress that afterwards",
                    arguments->output);
}

static int run(fp_arguments *arguments, fp_error *error) {
    static const char *const formats[] = {"jsonl", "csv", "tsv", "text"};
    void *settings = NULL;
    int status = FP_EXIT_TROUBLE;
    if ((!arguments->command->takes_sampler || choose_sampler(arguments, &settings, error)) &&
        choose_inputs(arguments, error) && choose_format(arguments, error)) {
        fp_sampling sampling = {.plan = &arguments->plan,
                                .inputs = &arguments->inputs,
                                .table = {.format = (fp_output_format)arguments->format,
                                          .raw_cells = arguments->raw_cells}};
        fp_task task = fp_sampling_task(&sampling);
        fp_buffer described = {0};
        fp_put_format(&described, ",\"input\":\"%s\",\"--format\":\"%s\"",
                      arguments->catalog ? "a catalog" : "videos", formats[arguments->format]);
        if (arguments->plan.sampler)
            fp_choices_describe(&arguments->choices, arguments->plan.sampler->options, &described);
        status = fp_launch(arguments, &task, fp_buffer_text(&described), error);
        fp_buffer_free(&described);
        fp_sampling_free(&sampling);
    }
    free(settings);
    return status;
}

/* clang-format off */
#define INPUT_TO_OUTPUT_GROUPS \
    {"Input", fp_list_options}, {NULL, fp_root_options}, {NULL, fp_column_options}, \
    {"Clips", fp_clip_options}, {"Counting", fp_count_options}, \
    {"Output", fp_output_options}, {NULL, format_options}, {NULL, fp_reject_options}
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
                "  framepick probe --from all.txt --shard 3/64 --resume -o 'part-{shard}.jsonl'\n",
    .groups = (const fp_option_group[]){INPUT_TO_OUTPUT_GROUPS, FP_RUN_GROUPS, {0}},
    .run = run,
};
