/* Finished shards into one manifest. */
#ifndef FP_RUN_MERGE_H
#define FP_RUN_MERGE_H

#include "run/shards.h"

/* Checks everything before it writes anything. Adds the shards' counts to *tally. */
bool fp_merge(const fp_shards *shards, const char *output, fp_tally *tally, fp_error *error);

#endif
