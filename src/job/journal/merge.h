/* Finished shards into one manifest. */
#ifndef FP_JOB_JOURNAL_MERGE_H
#define FP_JOB_JOURNAL_MERGE_H

#include "job/journal/shards.h"

/* Checks everything before it writes anything. Adds the shards' counts to *tally. */
bool fp_merge(const fp_shards *shards, const char *output, fp_tally *tally, fp_error *error);

#endif
