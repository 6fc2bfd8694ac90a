/* Which part of a job an input belongs to. */
#ifndef FP_JOB_INPUT_SHARD_H
#define FP_JOB_INPUT_SHARD_H

#include "lib/util/text.h"

/* A count of 0: the job is not sharded. */
typedef struct {
    int64_t number, count;
} fp_shard;

/* XXH3-64 of the path without a leading "./", modulo the count. This never changes. */
int64_t fp_shard_of(fp_text path, int64_t count);

#endif
