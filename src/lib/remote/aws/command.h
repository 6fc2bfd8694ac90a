/* A command line into its words, as Python's shlex.split has them: quotes and backslashes count,
 * and nothing is expanded. */
#ifndef FP_REMOTE_AWS_COMMAND_H
#define FP_REMOTE_AWS_COMMAND_H

#include "lib/util/error.h"
#include "lib/util/text.h"

/* At least one word, and then NULL, in one block for free(). Returns NULL where it fails. */
char **fp_aws_split_command(fp_text line, fp_error *error);

#endif
