/* The loop of a running job. It only moves blocks of bytes: workers parse and format. */
#ifndef FP_JOB_SUPERVISOR_H
#define FP_JOB_SUPERVISOR_H

#include "job/feeder.h"
#include "job/job.h"
#include "job/pool/archive_lister.h"
#include "job/pool/fork_server.h"
#include "job/pool/pool.h"
#include "job/pool/queue.h"
#include "table/format.h"
#include "text/buffer.h"

typedef struct {
    const fp_job *job;
    fp_journal journal;
    fp_list list;
    fp_feeder feeder;
    fp_feed feed;
    fp_runner runner;
    fp_queue queue;
    fp_fork_server server;
    fp_pool pool;
    /* One for each of the feeder's two threads, and then those that list ahead for the first. */
    fp_archive_lister listers[2 + FP_LISTED_AHEAD];
    fp_buffer header;

    fp_tally resumed;
    struct {
        double at, seconds, inputs, bytes; /* the last three fade with time */
        fp_tally tally;
    } pace;
    double next_checkpoint, checkpoint_seconds;
    /* Batches that finished up to `cleared` may blame their files; a check may raise it. */
    int64_t cleared, being_checked;
} fp_supervisor;

/* With the journal open, and the pool and the feeder started. */
bool fp_supervise(fp_supervisor *supervisor, fp_error *error);

/* Tells the user something that is no reject. */
void fp_supervisor_notify(const fp_supervisor *supervisor, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* An fp_waiter's call: answers SIGUSR1, and gives up after a signal to stop. */
bool fp_supervisor_heed_signals(void *supervisor);

#endif
