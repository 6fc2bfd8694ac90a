/* Reads a job's inputs on threads of its own, so that a slow pipe or mount never blocks the
 * supervisor.
 *
 * The feeding thread queues this shard's items, and waits while the queue is full. In a resumed run
 * it skips the items that are done, and checks that they are the same as before. If a total is
 * wanted, a counting thread runs through the inputs too, at a low priority. */
#ifndef FP_JOB_FEEDER_H
#define FP_JOB_FEEDER_H

#include <pthread.h>
#include <stdatomic.h>

#include "dataset/input/enumerator.h"
#include "job/journal/state.h"

typedef struct {
    bool verified; /* there are inputs, and they match those of the run that is being resumed */
    fp_total total;
    bool ended;

    /* Once it has ended: */
    fp_position end;
    uint64_t common_hash;  /* see fp_enumerator */
    const fp_error *error; /* why it failed, or NULL */
} fp_feeder_status;

/* Neighbouring rows of one video form a group. A group goes to one worker, which counts the video's
 * frames once, and can decode for several rows at a time. No record depends on the grouping. */
typedef struct {
    uint64_t path_hash;
    size_t rows, bytes;
} fp_group;

/* Set the first group of members and zero the rest. */
typedef struct {
    const fp_layout *layout;
    fp_list *list;  /* open, or NULL */
    fp_buffer held; /* the items that a preview has already read from the list */
    fp_lister feeding_lister, counting_lister;
    fp_shard shard;
    fp_shard_rule shard_rule;
    bool groups_videos;
    uint64_t first_hash;       /* the seed of the positions' hashes */
    fp_position resume_after;  /* zero for a fresh run */
    fp_position expected_list; /* where the list ended in the earlier run; zero if not known */
    bool expects_end;          /* the earlier run was complete, so no item may be left */
    bool needs_existing_path;  /* if all paths are missing, fail instead of rejecting each */

    /* For the supervisor. */
    pthread_t feeding, counting;
    bool is_feeding, is_counting;

    /* Shared between the threads. */
    atomic_bool stopping;
    pthread_mutex_t lock; /* guards the next two */
    fp_buffer queue;
    fp_feeder_status status;
    pthread_cond_t has_room;

    /* For the feeding thread. */
    fp_enumerator enumerator;
    fp_group group;
    bool has_verified;
    fp_buffer pending; /* items that are not in the queue yet */
    fp_error error;
} fp_feeder;

/* Starts the feeding thread, which calls fp_wake when it has items or a new status. The feeder must
 * not move afterwards. */
bool fp_feeder_start(fp_feeder *feeder, fp_error *error);

/* Starts the counting thread, unless it is running, the total comes another way, or the list is a
 * pipe. */
void fp_feeder_count(fp_feeder *feeder);

/* Moves the queued items to the end of `inbox`, unless that is NULL, and fills *status. The status
 * says `ended` only once every item has been taken. */
void fp_feeder_take(fp_feeder *feeder, fp_buffer *inbox, fp_feeder_status *status);

/* Returns false if a thread is stuck in the kernel. That thread may still use the feeder, its list
 * and its layout, so the caller must not free them. */
bool fp_feeder_stop(fp_feeder *feeder);

#endif
