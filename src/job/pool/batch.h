/* A batch is what a worker is given at one time, together with its results. This file runs one. */
#ifndef FP_JOB_POOL_BATCH_H
#define FP_JOB_POOL_BATCH_H

#include <stdatomic.h>

#include "dataset/input/archives.h"
#include "job/pool/task.h"

enum {
    FP_PART_RECORDS,
    FP_PART_REJECTS,        /* as JSON Lines, for --rejects */
    FP_PART_NOTES,          /* the rejects in words, for standard error */
    FP_PART_LAST_GOOD_FILE, /* the path of the last file that could be read */
    FP_PART_FATAL,          /* why the run must end; empty if it need not */
    FP_PART_ANSWER,         /* to an FP_BATCH_REQUEST */
    FP_PART_COUNT,
};

/* The results' fixed-size head. A worker sends it first, and then the parts. */
typedef struct {
    fp_tally tally;       /* its `inputs` may be fewer than the batch's items */
    fp_position position; /* after the last item that was done */
    double seconds;
    size_t sizes[FP_PART_COUNT];
} fp_summary;

typedef struct {
    fp_summary summary;
    fp_buffer parts[FP_PART_COUNT];
} fp_results;

void fp_results_free(fp_results *results);

/* Says what a batch's `items` hold. */
typedef enum {
    FP_BATCH_ITEMS,       /* inputs for the task, in the form of items.h */
    FP_BATCH_MOUNT_CHECK, /* the path of a file to read; the results are fatal if that fails */
    FP_BATCH_REQUEST,     /* a request for fp_answer_request */
} fp_batch_kind;

typedef enum { FP_BATCH_WAITING, FP_BATCH_RUNNING, FP_BATCH_FINISHED } fp_batch_stage;

typedef struct fp_batch {
    fp_batch_kind kind;
    fp_buffer items;
    size_t count; /* of items */
    fp_results results;

    /* Only the supervisor uses the rest. */
    struct fp_batch *next;
    fp_batch_stage stage;
    int deaths;            /* workers that died with this batch, but not on one of its items */
    bool is_suspect;       /* it is a single item that has killed a worker once */
    int64_t finish_number; /* 1 for the first batch to finish, and so on */
    size_t memory_bytes;   /* as the queue last counted them */
} fp_batch;

/* How fast a worker is, and so how many items it gets at a time. */
typedef struct {
    int64_t batch_size;
    double item_seconds; /* a moving average */
} fp_worker_speed;

/* All that is needed to run batches. Each worker inherits its own copy. */
typedef struct {
    const fp_task *task;
    fp_row_reader reader;
    fp_parquet_server parquet;
    bool keeps_rejects;   /* --rejects was given */
    double count_seconds; /* the longest that counting frames has taken in the current group */
} fp_runner;

/* Replaces the batch's results. It stops early once they are large or have taken long, so that
 * other workers can take the rest. It keeps the index of the current item in *current_item, or -1,
 * which tells the supervisor the cause of a crash. */
void fp_batch_run(fp_batch *batch, fp_runner *runner, atomic_int *current_item);

/* Replaces the batch's results with a reject of its first item. */
void fp_batch_reject(fp_batch *batch, fp_runner *runner, const fp_error *why);

void fp_batch_free(fp_batch *batch);
void fp_runner_free(fp_runner *runner);

#endif
