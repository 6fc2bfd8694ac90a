/* What a run must not write to. */
#ifndef FP_JOB_OUTPUTS_H
#define FP_JOB_OUTPUTS_H

#include "job/job.h"

/* Fails where an output is an input or cannot be replaced, or two outputs are one file. Videos in
 * folders and lists are checked as they are opened. */
bool fp_check_outputs(const fp_job *job, const fp_journal *journal, fp_error *error);

#endif
