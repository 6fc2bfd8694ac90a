/* The `merge` command. */
#include "job/journal/shards.h"

#include <signal.h>

#include "cli/command.h"
#include "cli/reuse_notes.h"
#include "cli/terminal.h"
#include "table/format.h"

static void sum_up(const fp_shards *shards, const fp_tally *tally) {
    fp_buffer line = {0};
    fp_put_count(&line, (int64_t)shards->count, "shard");
    fp_put_string(&line, " merged: ");
    fp_put_tally(&line, tally);
    fp_say("%s", fp_buffer_string(&line));
    fp_buffer_free(&line);
}

static bool merge(const fp_arguments *arguments, fp_shards *shards, fp_error *error) {
    bool has_format = fp_is_given(&arguments->dataset, "format");
    const fp_format *format = has_format ? fp_formats[arguments->format] : NULL;
    fp_tally tally = {0};
    bool kept_backup = false;
    if (!fp_merge(shards, arguments->output, format, &tally, &kept_backup, error))
        return fp_fail_in(error, "cannot merge");
    if (kept_backup)
        fp_say_what_is_lost(arguments->output, &arguments->dataset.inputs);
    if (!arguments->quiet)
        sum_up(shards, &tally);
    return true;
}

static int run(fp_arguments *arguments, fp_error *error) {
    if (!arguments->output || !arguments->operands.count) {
        fp_error_set(error, FP_FATAL, "merge needs -o FILE and the shards' outputs");
        return FP_EXIT_TROUBLE;
    }
    signal(SIGXFSZ, SIG_IGN); /* so that a write past the file size limit fails with a message */
    fp_shards shards = {0};
    fp_shards_load(&shards, arguments->operands.at, arguments->operands.count, false);
    bool ok = merge(arguments, &shards, error);
    fp_shards_free(&shards);
    return ok ? FP_EXIT_OK : FP_EXIT_TROUBLE;
}

const fp_command fp_merge_command = {
    .name = "merge",
    .operands = "-o FILE OUT...",
    .summary = "Join the outputs of finished shards into one file",
    .examples = "  framepick merge -o catalog.jsonl part-*.jsonl\n",
    .groups = (const fp_option_group[]){{"Options", fp_output_options},
                                        {NULL, fp_format_options},
                                        {NULL, fp_quiet_options},
                                        {NULL, fp_help_options},
                                        {0}},
    .run = run,
};
