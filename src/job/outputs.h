/* Keeps a job from overwriting the user's files. */
#ifndef FP_JOB_OUTPUTS_H
#define FP_JOB_OUTPUTS_H

#include "job/job.h"

/* Fails if an output is also an input, if it would replace a video, or if two outputs are one file.
 * The files that rows name are not known yet: fp_check_not_output checks each as it is opened.
 *
 * The output may be a catalog of --reuse. This then sets the journal's `backup_name`. */
bool fp_check_outputs(const fp_job *job, fp_journal *journal, fp_error *error);

#endif
