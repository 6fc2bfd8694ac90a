/* Which part of a job an input belongs to. */
#ifndef FP_DATASET_INPUT_SHARD_H
#define FP_DATASET_INPUT_SHARD_H

#include "lib/io/archive.h"
#include "lib/util/text.h"

/* A count of 0: the job is not sharded. */
typedef struct {
    int64_t number, count;
} fp_shard;

#define FP_SHARD_RULES "path|container"
typedef enum { FP_SHARD_BY_PATH, FP_SHARD_BY_CONTAINER } fp_shard_rule;

/* XXH3-64 of the path without a leading "./", modulo the count. This never changes. */
int64_t fp_shard_of(fp_text path, int64_t count);

/* Deals archives to the shards in turn, in the order in which paths first name them; other paths
 * go by fp_shard_of. `dealt` starts zeroed, and is for fp_members_free. This never changes. */
int64_t fp_shard_of_container(fp_members *dealt, fp_text path, int64_t count);

#endif
