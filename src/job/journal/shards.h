/* The state files of a job's shards, read from outside the job. */
#ifndef FP_JOB_JOURNAL_SHARDS_H
#define FP_JOB_JOURNAL_SHARDS_H

#include "job/journal/state.h"
#include "table/format.h"
#include "text/buffer.h"

/* From best to worst. A missing one has no state file yet. */
typedef enum { FP_DONE, FP_MISSING, FP_RUNNING, FP_STALLED, FP_FAILED } fp_condition;

typedef struct {
    char *name; /* of its output */
    fp_condition condition;
    bool has_state;
    fp_state state; /* a damaged state file leaves only `error` */
} fp_shard_status;

/* Start with a zeroed one. */
typedef struct {
    fp_shard_status *at; /* by shard number, those without a state last */
    size_t count, capacity;
    int64_t expected, reported;
    fp_ints missing; /* shard numbers */
} fp_shards;

/* A name may be an output, its .part or its .state, and {shard} in it stands for every shard that
 * is there. An output that is named twice is taken once if `once`. */
void fp_shards_load(fp_shards *shards, char *const *names, size_t count, bool once);

const char *fp_condition_name(fp_condition condition);

/* Appends numbers as "1, 4-7". */
void fp_put_number_runs(fp_buffer *out, const fp_ints *numbers);

/* Appends the pattern with each {shard} replaced. */
void fp_put_shard_name(fp_buffer *out, const char *pattern, const char *replacement);

void fp_shards_free(fp_shards *shards);

/* Finished shards into one manifest. */

/* Checks everything before it writes anything. Adds the shards' counts to *tally. `format` is
 * NULL where the user has named none. Shards with versions refresh a catalog, so the file that they
 * replace is kept with FP_OLD_SUFFIX, and *keeps_old says so. */
bool fp_merge(const fp_shards *shards, const char *output, const fp_format *format, fp_tally *tally,
              bool *keeps_old, fp_error *error);

#endif
