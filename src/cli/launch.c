#include "cli/launch.h"

#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "cli/command.h"
#include "cli/progress.h"
#include "cli/reuse_notes.h"
#include "cli/terminal.h"
#include "dataset/options.h"
#include "dataset/prepare.h"
#include "job/job.h"
#include "job/journal/shards.h"
#include "lib/remote/remote.h"
#include "lib/remote/url.h"
#include "lib/util/clock.h"
#include "table/format.h"

bool fp_take_manifest(fp_arguments *arguments, fp_error *error) {
    size_t count = arguments->operands.count;
    if (count > 1 || (!count && isatty(STDIN_FILENO)))
        return fp_fatal(error, "%s takes one %s; - is standard input", arguments->command->name,
                        strrchr(arguments->command->operands, ' ') + 1);
    arguments->dataset.inputs.list = count ? arguments->operands.at[0] : "-";
    arguments->dataset.inputs.rows = FP_ROWS_ARE_RECORDS;
    return true;
}

/* Puts the shard's number in the place of {shard}. *name is for free(), and stays NULL if `pattern`
 * is. */
static bool name_output(const char *pattern, fp_shard shard, char **name, fp_error *error) {
    if (!pattern)
        return true;
    if (!shard.count && strstr(pattern, "{shard}"))
        return fp_fatal(error, "%s: {shard} needs --shard", pattern);
    char number[24];
    snprintf(number, sizeof number, "%05" PRId64, shard.number);
    fp_buffer out = {0};
    fp_put_shard_name(&out, pattern, number);
    *name = fp_buffer_string(&out);
    return true;
}

/* The JSON object of all that a resumed job must have in common with its earlier run. */
static void put_settings(fp_buffer *out, const fp_arguments *arguments, fp_text more) {
    fp_put_format(out, "{\"command\":\"%s\",\"FFmpeg\":\"", arguments->command->name);
    fp_put_ffmpeg_version(out);
    fp_put_char(out, '"');
    fp_put_text(out, more);
    if (arguments->dataset.shard.count && arguments->dataset.shard_rule == FP_SHARD_BY_CONTAINER)
        fp_put_string(out, ",\"--shard-by\":\"container\"");
    for (const fp_option_group *group = arguments->command->groups; group->options; group++)
        fp_choices_describe(&arguments->dataset.choices, group->options, out);
    fp_put_char(out, '}');
    if (arguments->dataset.inputs.remote)
        out->size = fp_remove_secrets(out->data, out->size);
}

static fp_meter choose_meter(const fp_arguments *arguments, const fp_task *task) {
    const char *terminal = getenv("TERM"), *no_colour = getenv("NO_COLOR");
    bool records_on_screen =
        isatty(STDOUT_FILENO) && !arguments->output && arguments->command != &fp_verify_command;
    bool can_draw =
        isatty(STDERR_FILENO) && !records_on_screen && !(terminal && !strcmp(terminal, "dumb"));
    fp_meter meter = {.colour = !no_colour || !*no_colour,
                      .unit = task->opens_videos ? "files" : "rows"};
    if (arguments->progress == FP_PROGRESS_ALWAYS)
        meter.style = can_draw ? FP_METER_BAR : FP_METER_LINES;
    else if (arguments->progress == FP_PROGRESS_AUTO && can_draw && !arguments->quiet)
        meter.style = FP_METER_BAR;
    return meter;
}

static void put_traffic(fp_buffer *out, fp_traffic traffic) {
    fp_put_string(out, "; ");
    fp_put_count(out, traffic.requests, "request");
    fp_put_string(out, ", ");
    fp_put_scaled(out, (double)traffic.bytes, " ");
    fp_put_char(out, 'B');
}

/* Says where the options have probably not done what the user meant. */
static void say_pitfalls(const fp_filter *filter, const fp_tally *tally) {
    if (tally->unfollowed_list[0])
        fp_say("%s has an entry for each clip, but did not follow the clips that were dropped or "
               "split: give --per-clip %s",
               tally->unfollowed_list, tally->unfollowed_list);
    for (size_t i = 0; i < filter->count; i++) {
        int64_t rows = tally->drops[i].misleading_rows;
        if (rows)
            fp_say("--where %s kept %" PRId64 " %s that warning beside another: 'warnings!~%.*s' "
                   "drops those too",
                   filter->at[i].text, rows, rows == 1 ? "row that has" : "rows that have",
                   FP_SHOW(filter->at[i].value));
    }
}

static void sum_up_condition(const fp_comparison *comparison, const fp_drops *drops) {
    fp_buffer counts = {0};
    fp_put_count(&counts, drops->rows, "row");
    fp_put_string(&counts, ", ");
    fp_put_count(&counts, drops->clips, "clip");
    if (drops->records) {
        fp_put_string(&counts, ", ");
        fp_put_count(&counts, drops->records, "record");
    }
    fp_say("--where %s dropped %s", comparison->text, fp_buffer_string(&counts));
    fp_buffer_free(&counts);
}

static void sum_up(const fp_arguments *arguments, const fp_outcome *outcome, double seconds) {
    const fp_filter *filter = &arguments->dataset.filter;
    for (size_t i = 0; i < filter->count; i++)
        sum_up_condition(&filter->at[i], &outcome->tally.drops[i]);
    fp_buffer line = {0};
    fp_put_tally(&line, &outcome->tally);
    if (arguments->dataset.sampling.reuse.count)
        fp_put_format(&line, ", %" PRId64 " reused", outcome->tally.reused);
    if (outcome->resumed_inputs)
        fp_put_format(&line, "; %" PRId64 " done before, the rest", outcome->resumed_inputs);
    fp_put_string(&line, " in ");
    if (seconds < 10)
        fp_put_format(&line, "%.2fs", seconds);
    else
        fp_put_duration(&line, seconds);
    if (arguments->dataset.inputs.remote)
        put_traffic(&line, fp_remote_traffic(arguments->dataset.inputs.remote));
    fp_say("%s", fp_buffer_string(&line));
    fp_buffer_free(&line);
}

static int run_job(const fp_arguments *arguments, fp_job *job, fp_error *error) {
    fp_meter meter = choose_meter(arguments, job->task);
    fp_outcome outcome;
    double start = fp_now();
    job->observer = fp_meter_observer(&meter);
    bool finished = fp_job_run(job, &outcome, error);
    fp_meter_close(&meter);
    if (finished) {
        if (job->reused->count)
            fp_say_reuse_notes(job->reused, &arguments->dataset.inputs, job->destination.output,
                               &outcome);
        say_pitfalls(&arguments->dataset.filter, &outcome.tally);
        if (!arguments->quiet)
            sum_up(arguments, &outcome, fp_now() - start);
        return fp_tally_failures(&outcome.tally) ? FP_EXIT_SOME_FAILED : FP_EXIT_OK;
    }
    if (outcome.resumable)
        fp_say("%s; the work on %" PRId64 " inputs is saved, and --resume goes on from there",
               error->message, outcome.tally.inputs);
    else if (outcome.signal != SIGPIPE)
        fp_say("%s", error->message);
    error->message[0] = '\0';
    if (outcome.signal) {
        signal(outcome.signal, SIG_DFL);
        raise(outcome.signal);
    }
    return FP_EXIT_TROUBLE;
}

/* `verify`, `extract` and `pack` write JSON Lines, which are converted at the end if -o names a
 * Parquet file. Returns NULL for any other name. */
static const fp_format *converted_format(const char *output) {
    const fp_format *format = output ? fp_format_of_output(output) : NULL;
    return format && format->convert ? format : NULL;
}

/* `output` and `rejects` are the names with {shard} filled in. */
static fp_destination destination_of(const fp_arguments *arguments, const fp_task *task,
                                     const char *output, const char *rejects) {
    return (fp_destination){
        .output = output,
        .rejects = rejects,
        .format = arguments->output_format ? arguments->output_format : converted_format(output),
        .rejects_name_shard = rejects && strcmp(rejects, arguments->rejects) != 0,
        .resume = arguments->resume,
        .refreshes = arguments->dataset.sampling.reuse.count,
        .lists_failures = task->rejects_are_records,
        .shard = arguments->dataset.shard,
        .tar_folder = arguments->writes_tars ? arguments->folder : NULL,
        .tar_bytes = arguments->shard_bytes,
    };
}

int fp_launch(const fp_arguments *arguments, const fp_task *task, fp_text settings,
              fp_error *error) {
    const fp_dataset_options *dataset = &arguments->dataset;
    fp_layout layout = {0};
    char *output = NULL, *rejects = NULL;
    if (!fp_prepare_layout(dataset, &layout, error))
        return FP_EXIT_TROUBLE;
    if (!name_output(arguments->output, dataset->shard, &output, error))
        return FP_EXIT_TROUBLE;
    if (!name_output(arguments->rejects, dataset->shard, &rejects, error)) {
        free(output);
        return FP_EXIT_TROUBLE;
    }

    fp_job job = {
        .layout = &layout,
        .task = task,
        .destination = destination_of(arguments, task, output, rejects),
        .shard_rule = (fp_shard_rule)dataset->shard_rule,
        .config = dataset->config,
        .reused = &dataset->sampling.reuse,
        .jobs = (size_t)arguments->jobs,
        .in_process = arguments->in_process,
        .timeout_seconds = arguments->timeout_seconds,
    };
    put_settings(&job.destination.settings, arguments, settings);
    int status = run_job(arguments, &job, error);
    fp_buffer_free(&job.destination.settings);
    free(output);
    free(rejects);
    return status;
}
