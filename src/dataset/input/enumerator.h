/* Which part of a job an input belongs to. */
#ifndef FP_DATASET_INPUT_ENUMERATOR_H
#define FP_DATASET_INPUT_ENUMERATOR_H

#include "dataset/input/archives.h"
#include "dataset/input/items.h"
#include "dataset/input/walk.h"
#include "lib/io/archive.h"
#include "lib/util/text.h"
#include "table/format.h"
#include "table/parser.h"
#include "table/repeats.h"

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

/* Goes through all inputs once: numbers and hashes them, and tells which are this shard's. */

/* Start with `parser.layout`, the shard, `position.hash` and callbacks set, and the rest zeroed. */
typedef struct {
    fp_parser parser;
    fp_shard shard;
    fp_shard_rule shard_rule;
    fp_position position; /* after the latest item */
    int64_t own;          /* items of this shard so far */
    /* By container, no shard sees every item. This is a hash of what all do see: the archives'
     * paths and the other items. Else it is 0. */
    uint64_t outline;
    bool (*take)(void *context, const fp_item *item, bool own); /* optional; false stops it */
    fp_waiter waiter;                                           /* its context is also take's */
    fp_lister lister;
    bool needs_existing_path; /* see fp_walk */
    fp_walk walk;
    fp_repeats repeats;
    fp_members dealt; /* the archives so far */
} fp_enumerator;

/* `list` is open or NULL, and `held` has the items already taken off it. False where it was
 * stopped, or else with the error set. */
bool fp_enumerator_run(fp_enumerator *enumerator, fp_list *list, const fp_buffer *held,
                       fp_error *error);

#endif
