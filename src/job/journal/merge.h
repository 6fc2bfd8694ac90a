/* Finished shards into one manifest. */
#ifndef FP_JOB_JOURNAL_MERGE_H
#define FP_JOB_JOURNAL_MERGE_H

#include "job/journal/shards.h"
#include "table/format.h"

/* Checks everything before it writes anything. Adds the shards' counts to *tally. `format` is
 * NULL where the user has named none. Shards with versions refresh a catalog, so the file that they
 * replace is kept with FP_OLD_SUFFIX, and *keeps_old says so. */
bool fp_merge(const fp_shards *shards, const char *output, const fp_format *format, fp_tally *tally,
              bool *keeps_old, fp_error *error);

#endif
