/* The counts of a run, or of any part of one. */
#ifndef FP_JOB_POOL_TALLY_H
#define FP_JOB_POOL_TALLY_H

#include <stdint.h>

#include "lib/util/error.h"

typedef struct {
    int64_t inputs, records;
    int64_t bytes; /* of the videos opened, or else of the rows read */
    int64_t rejects[FP_CAUSE_COUNT];
    int64_t reused; /* inputs that an old catalog served; a state file does not keep it */
} fp_tally;

static inline void fp_tally_add(fp_tally *sum, const fp_tally *part) {
    sum->inputs += part->inputs;
    sum->records += part->records;
    sum->reused += part->reused;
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
