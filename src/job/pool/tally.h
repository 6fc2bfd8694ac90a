/* The counts of a run, or of any part of one. */
#ifndef FP_JOB_POOL_TALLY_H
#define FP_JOB_POOL_TALLY_H

#include <stdint.h>

#include "lib/util/error.h"

typedef struct {
    int64_t inputs, records;
    int64_t bytes; /* of the videos opened, or else of the rows read */
    int64_t rejects[FP_CAUSE_COUNT];
    /* Of --reuse, and not kept in a state file: the inputs that an old catalog served; those that
     * it has a row for; and those that none of its usable rows names. */
    int64_t reused, matched, unmatched;
} fp_tally;

static inline void fp_tally_add(fp_tally *sum, const fp_tally *part) {
    sum->inputs += part->inputs;
    sum->records += part->records;
    sum->reused += part->reused;
    sum->matched += part->matched;
    sum->unmatched += part->unmatched;
    sum->bytes += part->bytes;
    for (int cause = 0; cause < FP_CAUSE_COUNT; cause++)
        sum->rejects[cause] += part->rejects[cause];
}

/* Rejects other than too_short and filtered. */
static inline int64_t fp_tally_failures(const fp_tally *tally) {
    int64_t failures = 0;
    for (int cause = 0; cause < FP_CAUSE_COUNT; cause++)
        failures += cause == FP_TOO_SHORT || cause == FP_FILTERED ? 0 : tally->rejects[cause];
    return failures;
}

#endif
