/* The `merge` command. */
#include "job/journal/merge.h"

#include <signal.h>

#include "cli/command.h"
#include "cli/reuse_notes.h"
#include "cli/terminal.h"
#include "table/registry.h"

static int run(fp_arguments *arguments, fp_error *error) {
    if (!arguments->output || !arguments->operands.count) {
        fp_error_set(error, FP_FATAL, "merge needs -o FILE and the shards' outputs");
        return FP_EXIT_TROUBLE;
    }
    fp_shards shards = {0};
    fp_tally tally = {0};
    signal(SIGXFSZ, SIG_IGN);
    fp_shards_load(&shards, arguments->operands.at, arguments->operands.count, false);
    const fp_format *format = fp_choices_find(&arguments->dataset.choices, "format")
                                  ? fp_formats[arguments->format]
                                  : NULL;
    bool keeps_old = false;
    bool ok = fp_merge(&shards, arguments->output, format, &tally, &keeps_old, error) ||
              fp_fail_in(error, "cannot merge");
    if (ok && keeps_old)
        fp_say_what_is_lost(arguments->output, &arguments->dataset.inputs);
    if (ok && !arguments->quiet) {
        fp_buffer line = {0};
        fp_put_count(&line, (int64_t)shards.count, "shard");
        fp_put_string(&line, " merged: ");
        fp_put_tally(&line, &tally);
        fp_say("%s", fp_buffer_string(&line));
        fp_buffer_free(&line);
    }
    fp_shards_free(&shards);
    return ok ? FP_EXIT_OK : FP_EXIT_TROUBLE;
}

const fp_command fp_merge_command = {
    .name = "merge",
    .operands = "-o FILE OUT...",
    .summary = "Join finished shards into one manifest",
    .examples = "  framepick merge -o catalog.jsonl part-*.jsonl\n",
    .groups = (const fp_option_group[]){{"Options", fp_output_options},
                                        {NULL, fp_format_options},
                                        {NULL, fp_quiet_options},
                                        {NULL, fp_help_options},
                                        {0}},
    .run = run,
};
