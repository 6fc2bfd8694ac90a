/* The option --reuse, and the fields that go with a version. */
#ifndef FP_CLI_COMMANDS_REUSE_OPTIONS_H
#define FP_CLI_COMMANDS_REUSE_OPTIONS_H

#include "cli/command.h"

extern const fp_option fp_reuse_options[];

/* Once the sampler and the inputs are chosen: checks it, and adds version and probed_with where
 * they are implied. */
bool fp_settle_reuse(fp_arguments *arguments, fp_error *error);

#endif
