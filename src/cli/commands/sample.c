/* The `sample` and `probe` commands. probe is sample without a sampler. */
#include <unistd.h>

#include "cli/launch.h"
#include "cli/reuse_notes.h"
#include "dataset/columns.h"
#include "dataset/prepare.h"
#include "dataset/sample.h"
#include "job/pool/task.h"
#include "lib/util/text.h"
#include "table/format.h"
#include "text/json.h"
#include "text/numbers.h"

/* The state of the task, which writes each row's records in the output's format. */
typedef struct {
    fp_sampling sampling;
    fp_writer writer;

    fp_work *work;       /* the current row's */
    size_t output_start; /* where that row's records start in `work->records` */
} sample_task;

/* Fails if the latest record has a field that the header lacks. Only a list that names several
 * Parquet files can cause that, since the header is made from the first. */
static bool check_header_has_fields(const sample_task *task, fp_error *error) {
    fp_text name = task->writer.unplaced;
    if (!name.data || task->sampling.settings->fields || !task->writer.format->put_header)
        return true;
    return fp_fail(error, FP_BAD_ROW,
                   "the header has no column '%.*s': give --fields, or write JSON Lines or Parquet",
                   FP_SHOW(name));
}

static bool write_record(void *context, const fp_record *record, fp_error *error) {
    sample_task *task = context;
    fp_buffer *out = task->work->records;
    fp_writer_put(&task->writer, record, out);
    if (!check_header_has_fields(task, error))
        return false;
    task->work->tally->records++;
    if (out->size - task->output_start > FP_MAX_OUTPUT_BYTES)
        return fp_fail_on_output_size(error);
    return true;
}

static bool sample_row(void *state, fp_work *work, fp_error *error) {
    sample_task *task = state;
    task->work = work;
    task->output_start = work->records->size;
    bool ok = fp_sample_row(&task->sampling, work->reader, error);
    fp_reuse_result reuse = task->sampling.reuse.result;
    work->tally->reused += reuse == FP_REUSE_FOUND;
    work->tally->matched += reuse == FP_REUSE_FOUND || reuse == FP_REUSE_STALE;
    work->tally->unmatched += reuse == FP_REUSE_NO_ROW;
    fp_tally_note_list(work->tally, fp_buffer_text(&task->sampling.unfollowed_list));
    return ok;
}

static bool load_reused_catalogs(fp_sampling *sampling, fp_row_preview *preview, fp_error *error) {
    for (size_t i = 0; i < sampling->settings->reuse.count; i++) {
        fp_catalog_summary summary;
        if (!fp_reuse_load(&sampling->reuse, sampling->settings, i, preview, &summary, error))
            return false;
        fp_say_unused_rows(&summary);
    }
    return true;
}

static bool begin(void *state, fp_row_preview *preview, fp_buffer *header, fp_error *error) {
    sample_task *task = state;
    const fp_sample_settings *settings = task->sampling.settings;
    fp_writer *writer = &task->writer;
    if (!fp_check_filter_fields(settings, preview, error))
        return false;
    if (!fp_choose_columns(settings, preview, writer, error))
        return false;
    if (writer->format->put_header)
        writer->format->put_header(writer, header);
    /* Records that are converted at the end wait as JSON Lines, with all of their fields. */
    if (writer->format->convert && !settings->fields)
        fp_column_list_free(&writer->columns);
    return load_reused_catalogs(&task->sampling, preview, error);
}

/* Sets the inputs from the operands, --from and --catalog. If nothing is named, they are the
 * prefixes of --remote, or else a list on standard input. */
static bool name_inputs(fp_arguments *arguments, fp_error *error) {
    fp_inputs *inputs = &arguments->dataset.inputs;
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
    bool has_other_inputs = arguments->from || inputs->path_count || inputs->null_separated;
    if (arguments->catalog && has_other_inputs)
        return fp_fatal(error, FP_CATALOG_IS_ONLY_INPUT);
    if (inputs->null_separated && fp_named_format(inputs) != &fp_plain_list_format)
        return fp_fatal(error, "-0 is for a plain list, not for this --from-format");
    return true;
}

static const fp_format *choose_format(const fp_arguments *arguments, fp_error *error) {
    const char *output = arguments->output ? arguments->output : "";
    const fp_format *format = fp_is_given(&arguments->dataset, "format")
                                  ? fp_formats[arguments->format]
                                  : fp_format_of_output(output);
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
    if (format->is_binary && arguments->dataset.inputs.raw_names)
        return fp_fatal(error, "text in %s must be UTF-8, so --raw-names cannot apply",
                        format->name);
    return true;
}

static bool prepare(fp_arguments *arguments, fp_error *error) {
    const fp_command *command = arguments->command;
    if (command->takes_sampler && !fp_choose_sampler(&arguments->dataset, command->groups, error))
        return false;
    if (!name_inputs(arguments, error))
        return false;
    return fp_check_sampling(&arguments->dataset, error);
}

static void describe_flag(const char *name, bool is_set, fp_buffer *out) {
    if (!is_set)
        return;
    fp_put_json_key(out, name);
    fp_put_json_string(out, fp_text_of("true"));
}

static void describe_real(const char *name, double value, fp_buffer *out) {
    fp_put_json_key(out, name);
    fp_put_char(out, '"');
    fp_put_real(out, value);
    fp_put_char(out, '"');
}

/* Appends nothing if no scene option is used, so that a job of release 1.0 can be resumed. */
static void describe_scene_options(const fp_analysis_settings *settings, fp_buffer *out) {
    describe_flag("--detect-scenes", settings->detects_scenes, out);
    if (settings->detects_scenes) {
        describe_real("--scene-sensitivity", settings->sensitivity, out);
        describe_real("--min-scene", settings->min_scene_seconds, out);
    }
    if (settings->max_scene_seconds)
        describe_real("--max-scene", settings->max_scene_seconds, out);
    describe_flag("--trim-transitions", settings->trims_transitions, out);
    describe_flag("--scores", settings->gives_scores, out);
}

/* Appends the settings that a resumed job must share, beyond those in the command's tables. */
static void describe_settings(const fp_arguments *arguments, fp_buffer *out) {
    const fp_sample_settings *settings = &arguments->dataset.sampling;
    fp_put_format(out, ",\"input\":\"%s\",\"--format\":\"%s\"",
                  arguments->catalog ? "a catalog" : "videos", arguments->output_format->name);
    if (settings->plan.sampler)
        fp_choices_describe(&arguments->dataset.choices, settings->plan.sampler->options, out);
    describe_scene_options(&settings->analysis, out);
}

static int run(fp_arguments *arguments, fp_error *error) {
    if (!prepare(arguments, error))
        return FP_EXIT_TROUBLE;
    const fp_format *format = choose_format(arguments, error);
    if (!format || !check_format(arguments, format, error))
        return FP_EXIT_TROUBLE;
    arguments->output_format = format;

    const fp_sample_settings *settings = &arguments->dataset.sampling;
    sample_task state = {
        .sampling = {.settings = settings,
                     .take = write_record,
                     .context = &state,
                     .looks_for_lists = true},
        .writer = {.format = format, .raw_cells = arguments->raw_cells},
    };
    fp_task task = {
        .state = &state,
        .opens_videos = !arguments->catalog,
        .decodes = fp_analysis_decodes(&settings->analysis) || settings->least_tier == FP_BY_DECODE,
        .descriptor = &state.sampling.reuse.videos.descriptor,
        .begin = begin,
        .run = sample_row,
    };
    fp_buffer described = {0};
    describe_settings(arguments, &described);
    int status = fp_launch(arguments, &task, fp_buffer_text(&described), error);
    fp_buffer_free(&described);
    fp_sampling_free(&state.sampling);
    fp_writer_free(&state.writer);
    return status;
}

static const fp_option field_options[] = {
    {.name = "fields",
     .argument = "LIST",
     .type = FP_OPTION_STRING,
     FP_AT(dataset.sampling.fields),
     .help = "write only these fields, in this order, such as path,frames"},
    {0},
};

static const fp_option raw_cell_options[] = {
    {.name = "raw-cells",
     FP_AT(raw_cells),
     .help = "do not escape CSV and TSV cells that a spreadsheet would run as formulas"},
    {0},
};

/* clang-format off */
#define INPUT_TO_OUTPUT_GROUPS \
    {"Input", fp_list_options}, {NULL, fp_video_options}, {NULL, fp_where_options}, \
    {NULL, fp_root_options}, \
    {NULL, fp_column_options}, {NULL, fp_frame_options}, {"Clips", fp_clip_options}, \
    {"Scenes", fp_scene_options}, {"Counting", fp_count_options}, {NULL, fp_reuse_options}, \
    {"Output", fp_output_options}, {NULL, fp_format_options}, {NULL, field_options}, \
    {NULL, fp_add_options}, {NULL, raw_cell_options}, {NULL, fp_reject_options}, \
    {NULL, fp_raw_name_options}
/* clang-format on */

const fp_command fp_sample_command = {
    .name = "sample",
    .operands = "[OPTION]... [PATH]...",
    .summary = "Pick frames from videos, and write their indices as a manifest",
    .examples = "  framepick sample -n 8 videos/ > manifest.jsonl\n"
                "  find . -name '*.mp4' -print0 | framepick sample -0 -s adaptive --lengths 17,33\n"
                "  framepick sample --catalog catalog.jsonl --config lance.yaml --epoch 3\n",
    .groups = (const fp_option_group[]){{"Sampler", fp_sampler_options},
                                        INPUT_TO_OUTPUT_GROUPS,
                                        {NULL, fp_timestamp_options},
                                        FP_RUN_GROUPS,
                                        {0}},
    .takes_sampler = true,
    .run = run,
};

const fp_command fp_probe_command = {
    .name = "probe",
    .operands = "[OPTION]... [PATH]...",
    .summary = "Write a catalog of exact frame counts, rates, sizes and scenes",
    .examples = "  framepick probe videos/ --add version -o catalog.jsonl\n"
                "  framepick probe --root /data --from train.csv -o catalog.csv\n"
                "  framepick probe videos/ --reuse catalog.jsonl -o catalog.jsonl\n"
                "  framepick probe --detect-scenes --scores videos/ -o catalog.jsonl\n"
                "  framepick probe --from all.txt --shard 3/64 --resume -o 'part-{shard}.jsonl'\n",
    .groups = (const fp_option_group[]){INPUT_TO_OUTPUT_GROUPS, FP_RUN_GROUPS, {0}},
    .run = run,
};
