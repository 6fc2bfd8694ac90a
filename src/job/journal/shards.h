/* A job's shards as seen from outside, through their state files: for `status` and `merge`. */
#ifndef FP_JOB_JOURNAL_SHARDS_H
#define FP_JOB_JOURNAL_SHARDS_H

#include "job/journal/state.h"

/* From best to worst. A missing shard has no state file yet. A stalled one's state says that it is
 * running, but its process is gone or silent. */
typedef enum { FP_DONE, FP_MISSING, FP_RUNNING, FP_STALLED, FP_FAILED } fp_condition;

const char *fp_condition_name(fp_condition condition);

typedef struct {
    char *name; /* of its output */
    fp_condition condition;
    bool has_state;
    fp_state state; /* if the state file is damaged, only `error` is set */
} fp_shard_status;

/* Start with a zeroed one. */
typedef struct {
    fp_shard_status *at; /* by shard number; those without a state come last */
    size_t count, capacity;
    int64_t expected; /* how many shards the job has */
    int64_t reported; /* how many of them were found */
    fp_ints missing;  /* the numbers of the others */
} fp_shards;

/* Each name may be an output, its .part or its .state. {shard} in a name stands for every shard
 * that has a state file. With `once`, an output that is named twice is loaded once. */
void fp_shards_load(fp_shards *shards, char *const *names, size_t count, bool once);

void fp_shards_free(fp_shards *shards);

/* Joins finished shards into one file, and adds their counts to *tally. It checks all shards before
 * it writes anything. `format` is NULL if the user named none.
 *
 * Shards that were made with --add version refresh a catalog. The file that they replace is then
 * kept with FP_OLD_SUFFIX, and *keeps_old is set. */
bool fp_merge(const fp_shards *shards, const char *output, const fp_format *format, fp_tally *tally,
              bool *keeps_old, fp_error *error);

/* Appends sorted numbers in the form "1, 4-7". */
void fp_put_number_runs(fp_buffer *out, const fp_ints *numbers);

/* Appends the pattern, with each {shard} replaced. */
void fp_put_shard_name(fp_buffer *out, const char *pattern, const char *replacement);

#endif
