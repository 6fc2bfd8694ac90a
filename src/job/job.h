/* A job runs a task on every input, and writes the results in input order.
 *
 *     feeder thread --items--> supervisor --batches--> worker processes
 *                              supervisor <--results-- worker processes
 *                                  |
 *                               journal --> OUT.part and OUT.state, and at the end OUT
 *
 * The feeder (feeder.h) is a thread that reads the inputs and cuts them into items, so that a slow
 * pipe or mount blocks nothing else.
 *
 * The workers (pool/pool.h) parse the items, run the task and format the records. They are
 * processes, because demuxers and decoders do crash and hang: that then costs one input, which
 * becomes a reject. A worker gets about 10 ms of work at a time, as one batch.
 *
 * The supervisor (supervisor.c) is the thread that calls fp_job_run. It only moves blocks of bytes.
 * It keeps the batches in a queue in input order, and writes the first once it has finished. So the
 * output does not depend on the number of workers or on their speed.
 *
 * The journal (journal/journal.h) writes the outputs, and every two seconds saves a checkpoint,
 * from which --resume goes on.
 *
 * os/ has the calls that only Linux offers. */
#ifndef FP_JOB_JOB_H
#define FP_JOB_JOB_H

#include "job/journal/journal.h"
#include "job/pool/task.h"
#include "table/layout.h"

typedef struct {
    fp_tally tally;         /* includes the work of the runs that this one resumes */
    int64_t total;          /* of inputs; -1 while it is not known */
    double rate, byte_rate; /* inputs and bytes a second, over about the last ten seconds */
    bool finished;
} fp_job_progress;

/* Returns -1 if there is no estimate. */
static inline double fp_seconds_left(int64_t done, int64_t total, double rate) {
    if (total < 0)
        return -1;
    if (done >= total)
        return 0;
    return rate > 0 ? (double)(total - done) / rate : -1;
}

/* How a job talks to the user. The supervisor makes all of these calls. */
typedef struct {
    void *context;
    bool wants_total; /* the inputs are to be counted, for a progress bar */
    void (*show_notes)(void *context, fp_text lines);
    /* Called several times a second. After SIGUSR1 it is called at once, with `requested` set. */
    void (*show_progress)(void *context, const fp_job_progress *progress, bool requested);
} fp_observer;

typedef struct {
    fp_layout *layout; /* with its `inputs` and `names` set; the run frees its contents */
    const fp_task *task;
    fp_destination destination;
    fp_shard_rule shard_rule;
    const char *config;       /* --config, or NULL; no output may overwrite it */
    const fp_strings *reused; /* the catalogs of --reuse; only -o may replace one */
    size_t jobs;              /* the number of workers, or 0 for the default */
    bool in_process;          /* the supervisor does the work itself, without workers */
    double timeout_seconds;   /* how long a worker may go without a heartbeat */
    fp_observer observer;
} fp_job;

typedef struct {
    fp_tally tally;
    int64_t resumed_inputs; /* how many of the inputs earlier runs had done */
    int signal;             /* the signal that ended the run, SIGPIPE included, or 0 */
    bool keeps_old_output;  /* the catalog that the run replaced is kept, with FP_OLD_SUFFIX */
    bool resumable;         /* the run did not finish, but its work is saved */
} fp_outcome;

/* Returns false if the run did not finish. It fills *outcome either way. */
bool fp_job_run(const fp_job *job, fp_outcome *outcome, fp_error *error);

#endif
