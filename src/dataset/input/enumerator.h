/* Turns what the user named into one numbered series of items, for the command and for Python.
 *
 * An item is one input that has not been parsed yet: a path, or the text of a row. The walk
 * (walk.h) finds the items in folders, archives and the list. The enumerator counts and hashes
 * them, so that a resumed run or a merge can tell whether the inputs are the same, and decides
 * which of them belong to this shard. Parsing is left to the consumer wherever possible, since the
 * enumerator runs on one thread and the consumer may be many workers. */
#ifndef FP_DATASET_INPUT_ENUMERATOR_H
#define FP_DATASET_INPUT_ENUMERATOR_H

#include "dataset/input/items.h"
#include "dataset/input/walk.h"
#include "lib/io/archive.h"
#include "table/format.h"
#include "table/parser.h"
#include "table/repeats.h"

/* --shard NUMBER/COUNT. The count is 0 if the job is not sharded. */
typedef struct {
    int64_t number, count;
} fp_shard;

/* --shard-by. By container, whole archives go to the shards in rotation, in the order in which
 * paths first name them, and all other paths go by fp_shard_of. Neither rule may ever change. */
#define FP_SHARD_RULES "path|container"
typedef enum { FP_SHARD_BY_PATH, FP_SHARD_BY_CONTAINER } fp_shard_rule;

/* XXH3-64 of the path without a leading "./", modulo the count. */
int64_t fp_shard_of(fp_text path, int64_t count);

/* Set the first group of members and zero the rest. */
typedef struct {
    fp_parser parser; /* set only its `layout` */
    fp_shard shard;
    fp_shard_rule shard_rule;
    fp_position position; /* after the latest item; set only its `hash`, as the seed */
    /* Optional: gets every item. `own` is false for an item of another shard, and for one that
     * only repeats the video of the row before it. Returning false stops the enumeration. */
    bool (*take)(void *context, const fp_item *item, bool own);
    fp_wait_hook wait_hook; /* `take` gets its context too */
    fp_lister lister;
    bool needs_existing_path; /* see fp_walk */

    int64_t own_count; /* of the items so far */
    /* When sharding by container, a shard does not read the others' archives, so the shards'
     * positions differ. This hash covers what they all see: the archives' paths, and the items
     * outside archives. It is 0 under any other sharding. */
    uint64_t common_hash;
    fp_walk walk;
    fp_repeats repeats;
    bool has_parsed_item; /* the parser's row is that of the current item */
    fp_members archives;  /* when sharding by container: the archives so far, in order */
} fp_enumerator;

/* Goes through all inputs once. `list` is open, or NULL if there is none. `held` has the items
 * that a preview has already read from it. Returns false with the error set, or without an error
 * if a callback stopped it. */
bool fp_enumerator_run(fp_enumerator *enumerator, fp_list *list, const fp_buffer *held,
                       fp_error *error);

/* For `take`: the path in the current item. It parses the item unless that has been done. */
fp_text fp_enumerator_parse_path(fp_enumerator *enumerator, const fp_item *item);

#endif
