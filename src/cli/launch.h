/* What the commands that work through inputs share. */
#ifndef FP_CLI_LAUNCH_H
#define FP_CLI_LAUNCH_H

#include "cli/command.h"
#include "job/pool/task.h"

/* Takes the one operand as the manifest; with none, a standard input that is no terminal. */
bool fp_take_manifest(fp_arguments *arguments, fp_error *error);

/* Runs the task as a job, says how it went, and returns the exit status or dies of the signal that
 * stopped it. `settings` adds JSON members to those that the options give. */
int fp_launch(const fp_arguments *arguments, const fp_task *task, fp_text settings,
              fp_error *error);

#endif
