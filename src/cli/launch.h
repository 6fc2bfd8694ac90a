/* Runs a command's task as a job: turns the options into an fp_job, shows its progress, and prints
 * its summary. */
#ifndef FP_CLI_LAUNCH_H
#define FP_CLI_LAUNCH_H

#include "cli/command.h"
#include "job/pool/task.h"

/* Makes the command's one operand its manifest. Without an operand that is standard input, unless
 * it is a terminal. */
bool fp_take_manifest(fp_arguments *arguments, fp_error *error);

/* Returns the exit status. If a signal stopped the job, the process ends by that signal instead.
 *
 * A job saves its options, so that it can refuse to resume with others. `settings` has any more
 * that the command wants saved, as JSON members that each start with a comma. */
int fp_launch(const fp_arguments *arguments, const fp_task *task, fp_text settings,
              fp_error *error);

#endif
