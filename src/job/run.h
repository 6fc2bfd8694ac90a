/* A whole run: every input through a task, and the results written in input order. */
#ifndef FP_JOB_RUN_H
#define FP_JOB_RUN_H

#include "job/job.h"

typedef struct {
    fp_tally tally;
    int64_t resumed_inputs; /* done by earlier runs */
    int signal;             /* that ended the run, SIGPIPE included, or 0 */
    bool keeps_old_output;  /* the catalog that it replaced is beside it, with FP_OLD_SUFFIX */
    bool resumable;         /* it did not finish, and its work is saved */
} fp_outcome;

/* False where the run did not finish. */
bool fp_job_run(const fp_job *job, fp_outcome *outcome, fp_error *error);

#endif
