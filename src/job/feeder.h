/* Neighbouring rows of one video are a group, which goes to one worker: it counts the video once,
 * and can decode for several rows at a time. No record depends on it. */
#ifndef FP_JOB_FEEDER_H
#define FP_JOB_FEEDER_H

#include <pthread.h>
#include <stdatomic.h>

#include "dataset/input/archives.h"
#include "dataset/input/enumerator.h"
#include "table/format.h"
#include "table/layout.h"
#include "table/parser.h"

/* Start with a zeroed one. */
typedef struct {
    uint64_t path_hash;
    size_t rows, bytes;
} fp_group;

/* Whether the item joins the group. Else it starts the next one. */
bool fp_group_takes(fp_group *group, fp_parser *parser, const fp_item *item);

/* Threads that read the inputs, so that a slow pipe or mount never blocks the supervisor: one
 * queues this shard's items, and another counts them ahead of the work. */

/* What the supervisor learns from the threads. */
typedef struct {
    bool verified; /* there are inputs, and they match those of the run that is being resumed */
    bool ended, failed;
    fp_position end;
    uint64_t outline; /* see fp_enumerator */
    fp_total total;
    const fp_error *error; /* why it failed */
} fp_feed;

/* Start with the first group set and the rest zeroed. */
typedef struct {
    const fp_layout *layout;
    fp_list *list; /* open, or NULL */
    fp_buffer held;
    fp_lister feeding_lister, counting_lister; /* one for each thread */
    fp_shard shard;
    fp_shard_rule shard_rule;
    bool groups_videos;
    uint64_t first_hash;
    fp_position resume_after;  /* zero for a fresh run */
    fp_position expected_list; /* zero where none is known */
    bool expects_end;          /* nothing may follow `resume_after` */
    bool needs_existing_path;  /* paths that are all missing are no inputs, rather than rejects */

    pthread_t feeding, counting;
    bool is_feeding, is_counting;
    atomic_bool stopping;
    pthread_mutex_t lock; /* guards the next two */
    fp_buffer queue;
    fp_feed feed;
    pthread_cond_t has_room;
    fp_enumerator enumerator;
    fp_group group;
    bool has_verified;
    fp_buffer pending;
    fp_error error;
} fp_feeder;

/* The feeder must not move afterwards. It calls fp_wake when it has news. */
bool fp_feeder_start(fp_feeder *feeder, fp_error *error);

/* Starts counting, unless that has begun or the input is a pipe. */
void fp_feeder_count(fp_feeder *feeder);

/* Moves the queued items to the end of `inbox`, if that is not NULL, and gives the news.
 * The feed has ended only once every item has been taken. */
void fp_feeder_take(fp_feeder *feeder, fp_buffer *inbox, fp_feed *feed);

/* False where a thread is stuck, and may still use the feeder, its list and its layout. */
bool fp_feeder_stop(fp_feeder *feeder);

#endif
