/* How fast a worker is, and so how much it is given at a time. */
#ifndef FP_JOB_POOL_BATCH_H
#define FP_JOB_POOL_BATCH_H

#include <stdatomic.h>
#include <stdint.h>

#include "dataset/input/items.h"
#include "job/pool/task.h"
#include "lib/io/source.h"
#include "table/parquet/server.h"
#include "text/buffer.h"

typedef struct {
    int64_t batch_size;
    double item_seconds; /* a moving average */
} fp_worker_pace;

/* What comes of a batch, in the form in which it leaves a worker. */

enum {
    FP_PART_RECORDS,
    FP_PART_REJECTS,        /* as JSON Lines */
    FP_PART_NOTES,          /* the same, for people */
    FP_PART_LAST_GOOD_FILE, /* the last file that could be read */
    FP_PART_FATAL,          /* why the run must end */
    FP_PART_LISTING,        /* of an archive, or of a Parquet file's rows */
    FP_PART_COUNT,
};

typedef struct {
    fp_tally tally; /* its `inputs` may be fewer than the batch holds */
    fp_position position;
    double seconds;
    size_t sizes[FP_PART_COUNT];
} fp_summary;

typedef struct {
    fp_summary summary;
    fp_buffer parts[FP_PART_COUNT];
} fp_results;

/* Keeps their memory. */
void fp_results_clear(fp_results *results);

void fp_results_free(fp_results *results);

/* Takes a batch of items through a task, and turns its failures into rejects. */

typedef struct {
    const fp_task *task;
    fp_row_reader reader;
    fp_parquet_server parquet;
    bool keeps_rejects;
    double count_seconds; /* the longest of the current group */
} fp_runner;

/* Replaces the results. It stops early once they are large or have taken long, so that other
 * workers can have the rest. *current says which item it is at. */
void fp_runner_run(fp_runner *runner, const fp_buffer *items, atomic_int *current,
                   fp_results *results);

/* Replaces the results with a reject of the first item. */
void fp_runner_reject(fp_runner *runner, const fp_buffer *items, const fp_error *why,
                      fp_results *results);

void fp_runner_free(fp_runner *runner);

/* Tells a lost mount from missing videos, by reading a file that was good. */

/* Leaves empty results fatal unless the file can still be read. */
void fp_check_mount(const char *path, fp_access access, fp_results *results);

/* What a worker is given at one time. */

typedef enum {
    FP_RUN_ITEMS,
    FP_CHECK_MOUNT,  /* its `items` are the path of a file that was good */
    FP_LIST_ARCHIVE, /* or of an archive */
    FP_READ_PARQUET, /* they are a request for rows */
} fp_batch_kind;

typedef enum { FP_BATCH_WAITING, FP_BATCH_RUNNING, FP_BATCH_FINISHED } fp_batch_stage;

typedef struct fp_batch {
    struct fp_batch *next;
    fp_batch_kind kind;
    fp_buffer items;
    size_t count; /* of items */
    fp_batch_stage stage;
    int deaths;       /* of workers that held it, but were at none of its items */
    bool is_suspect;  /* a single item that has killed a worker once */
    int64_t finished; /* its place in the order of finishing */
    size_t weight;    /* the memory that the queue counts for it */
    fp_results results;
} fp_batch;

/* Gives the batch its results. *item says which of its items is being worked on. */
void fp_batch_run(fp_batch *batch, fp_runner *runner, atomic_int *item);

void fp_batch_free(fp_batch *batch);

#endif
