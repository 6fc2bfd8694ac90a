/* Running a program for what it prints. */
#ifndef FP_REMOTE_AWS_PROCESS_H
#define FP_REMOTE_AWS_PROCESS_H

#include "lib/util/error.h"
#include "lib/util/heartbeat.h"
#include "lib/util/memory.h"

typedef struct {
    char *const *words; /* they end with NULL; the first is looked for in PATH */
    int timeout_seconds;
    size_t max_output_bytes;
    fp_heartbeat heartbeat;
} fp_aws_process;

/* Appends its standard output. It has no input, and its standard error is dropped. Past a limit, or
 * when the heartbeat says to stop, it is killed. No message holds a word or any output. */
bool fp_aws_run(const fp_aws_process *process, fp_byte_array *output, fp_error *error);

#endif
