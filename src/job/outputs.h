/* What a run must not write to. */
#ifndef FP_JOB_OUTPUTS_H
#define FP_JOB_OUTPUTS_H

#include "job/job.h"

/* Fails where an output is an input or cannot be replaced, or two outputs are one file. The files
 * that rows lead to are checked as they are opened. Where the output is a catalog of --reuse, this
 * gives the journal its `old_name`. */
bool fp_check_outputs(const fp_job *job, fp_journal *journal, fp_error *error);

#endif
