/* What a run is asked to do, and how it reports on the way. */
#ifndef FP_JOB_JOB_H
#define FP_JOB_JOB_H

#include "job/journal/journal.h"
#include "table/layout.h"

typedef struct {
    fp_tally tally;         /* with the work of earlier runs */
    int64_t total;          /* -1 while it is not known */
    double rate, byte_rate; /* a second, lately */
    bool finished;
} fp_job_progress;

/* Seconds to go, or -1 where that cannot be told. */
static inline double fp_seconds_left(int64_t done, int64_t total, double rate) {
    return total < 0 || (rate <= 0 && done < total) ? -1
           : done >= total                          ? 0
                                                    : (double)(total - done) / rate;
}

typedef struct {
    void *context;
    bool wants_total;
    void (*show_notes)(void *context, fp_text lines);
    /* Called several times a second, and at once with `requested` after SIGUSR1. */
    void (*show_progress)(void *context, const fp_job_progress *progress, bool requested);
} fp_observer;

typedef struct {
    fp_layout *layout; /* with its `inputs` and `names` set */
    const fp_task *task;
    fp_destination destination;
    fp_shard_rule shard_rule;
    const char *config;       /* one more input that no output may overwrite, or NULL */
    const fp_strings *reused; /* the catalogs of --reuse, which only -o may replace */
    size_t jobs;              /* 0: one for each CPU */
    bool in_process;
    double timeout_seconds;
    fp_observer observer;
} fp_job;

/* A whole run: every input through a task, and the results written in input order. */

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
