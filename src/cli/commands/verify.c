/* The `verify` command. */
#include <unistd.h>

#include "cli/commands/match.h"
#include "cli/launch.h"

static int run(fp_arguments *arguments, fp_error *error) {
    if (!fp_take_manifest(arguments, error))
        return FP_EXIT_TROUBLE;
    fp_match match = {.least_tier = arguments->plan.least_tier, .strict = arguments->plan.strict};
    /* A terminal shows each failure already, through standard error. */
    fp_task task = fp_verify_task(&match, arguments->output || !isatty(STDOUT_FILENO));
    int status = fp_launch(arguments, &task, (fp_text){0}, error);
    fp_match_free(&match);
    return status;
}

const fp_command fp_verify_command = {
    .name = "verify",
    .operands = "[OPTION]... MANIFEST",
    .summary = "Check that a manifest still fits its videos",
    .examples = "  framepick verify manifest.jsonl\n"
                "  framepick verify --root /data --count decode manifest.jsonl > failed.jsonl\n",
    .groups = (const fp_option_group[]){FP_MANIFEST_GROUPS, FP_RUN_GROUPS, {0}},
    .run = run,
};
