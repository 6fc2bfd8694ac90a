#include "job/feeder.h"

#include <inttypes.h>

#include "job/os/process.h"
#include "job/os/signals.h"
#include "lib/util/hash.h"
#include "table/list.h"
#include "table/parser.h"

enum { FLUSH_BYTES = 128 << 10, QUEUE_BYTES = 512 << 10, COUNTER_NICENESS = 10 };

/* Limits on a group, so that the rows of one long video still spread over the workers. */
enum { MOST_GROUP_ROWS = 256, MOST_GROUP_BYTES = 1 << 20 };

#define CHANGED "cannot resume: the inputs have changed: "

static bool is_pipe(const fp_feeder *feeder) {
    return feeder->list && fp_list_is_pipe(feeder->list);
}

static fp_enumerator new_enumerator(const fp_feeder *feeder, fp_lister lister,
                                    fp_wait_hook wait_hook) {
    return (fp_enumerator){.parser.layout = feeder->layout,
                           .shard = feeder->shard,
                           .shard_rule = feeder->shard_rule,
                           .position.hash = feeder->first_hash,
                           .wait_hook = wait_hook,
                           .lister = lister};
}

/* Counting */

/* A resumed run insists on the same `total.list`, so that is set only if a list file alone decides
 * the inputs. With folders, a mount that dropped out during the count would make the job impossible
 * to resume. */
static void publish_total(fp_feeder *feeder, const fp_enumerator *enumerator) {
    bool is_list_alone = feeder->list && !is_pipe(feeder) && !enumerator->walk.expanded &&
                         !feeder->layout->inputs->path_count;
    fp_total total = {.own = is_pipe(feeder) ? -1 : enumerator->own_count};
    if (is_list_alone)
        total.list = enumerator->position;
    pthread_mutex_lock(&feeder->lock);
    feeder->status.total = total;
    pthread_mutex_unlock(&feeder->lock);
}

static bool is_not_stopping(void *context) {
    return !((fp_feeder *)context)->stopping;
}

/* Goes through all inputs, with a second reader of the list, and publishes their total. */
static bool count_inputs(fp_feeder *feeder, fp_lister lister, fp_position *end, fp_error *error) {
    fp_wait_hook wait_hook = {.call = is_not_stopping, .context = feeder};
    fp_enumerator enumerator = new_enumerator(feeder, lister, wait_hook);
    fp_list reopened;
    fp_list *list = feeder->list ? &reopened : NULL;
    bool ok = !list || fp_list_open(list, feeder->layout->inputs, wait_hook, lister.worker, error);
    ok = ok && fp_enumerator_run(&enumerator, list, &(fp_buffer){0}, error);
    if (list)
        fp_list_close(list);
    if (ok)
        publish_total(feeder, &enumerator);
    *end = enumerator.position;
    return ok;
}

static void *run_counting_thread(void *context) {
    fp_feeder *feeder = context;
    fp_position end;
    fp_error ignored;
    fp_set_thread_niceness(COUNTER_NICENESS);
    count_inputs(feeder, feeder->counting_lister, &end, &ignored);
    return NULL;
}

/* The number of rows that the list states, as Parquet does, provided that its rows are exactly this
 * run's inputs. Otherwise 0. */
static int64_t stated_total(const fp_feeder *feeder) {
    const fp_layout *layout = feeder->layout;
    bool may_repeat = layout->has_samplers && layout->inputs->rows == FP_ROWS_HOLD_FACTS;
    bool is_all = feeder->shard.count <= 1 && !layout->inputs->path_count && !may_repeat;
    return feeder->list && is_all ? feeder->list->row_count : 0;
}

void fp_feeder_count(fp_feeder *feeder) {
    if (feeder->is_counting || stated_total(feeder) || is_pipe(feeder))
        return;
    if (feeder->expected_list.count)
        return; /* check_list counts */
    feeder->is_counting = !fp_thread_start(&feeder->counting, run_counting_thread, feeder);
}

/* Feeding */

/* Moves the pending items to the queue, and returns whether to go on. It is also the enumerator's
 * wait hook, so that no item stays pending while a read blocks. */
static bool flush_pending(void *context) {
    fp_feeder *feeder = context;
    /* The reject for a folder without videos is held back until another input is found. If none is,
     * the run fails instead. */
    if (!feeder->pending.size || !feeder->enumerator.walk.found)
        return !feeder->stopping;
    pthread_mutex_lock(&feeder->lock);
    while (feeder->queue.size >= QUEUE_BYTES && !feeder->stopping)
        pthread_cond_wait(&feeder->has_room, &feeder->lock);
    bool was_empty = !feeder->queue.size;
    if (was_empty)
        fp_buffer_swap(&feeder->queue, &feeder->pending);
    else
        fp_put_text(&feeder->queue, fp_buffer_text(&feeder->pending));
    pthread_mutex_unlock(&feeder->lock);
    feeder->pending.size = 0;
    if (was_empty)
        fp_wake();
    return !feeder->stopping;
}

static void publish_verified(fp_feeder *feeder) {
    feeder->has_verified = true;
    pthread_mutex_lock(&feeder->lock);
    feeder->status.verified = true;
    pthread_mutex_unlock(&feeder->lock);
    fp_wake();
}

static fp_text video_path(fp_feeder *feeder, const fp_item *item) {
    if (item->kind == FP_ITEM_PATH || item->kind == FP_ITEM_LINE)
        return item->text;
    if (item->kind == FP_ITEM_ROW_AND_PATH)
        return fp_text_after(item->text, strlen(item->text.data) + 1);
    return fp_enumerator_parse_path(&feeder->enumerator, item);
}

/* Adds the item to the current group and returns true, or else starts a new group with it. */
static bool join_group(fp_feeder *feeder, const fp_item *item) {
    fp_group *group = &feeder->group;
    fp_text path = video_path(feeder, item);
    uint64_t hash = XXH3_64bits(path.data, path.size);
    bool joins = hash == group->path_hash && group->rows < MOST_GROUP_ROWS &&
                 group->bytes < MOST_GROUP_BYTES;
    if (!joins)
        *group = (fp_group){.path_hash = hash};
    group->rows++;
    group->bytes += item->text.size;
    return joins;
}

static void add_pending(fp_feeder *feeder, const fp_item *item, fp_position position) {
    fp_item grouped;
    if (feeder->groups_videos && join_group(feeder, item)) {
        grouped = *item;
        grouped.is_in_group = true;
        item = &grouped;
    }
    fp_items_append(&feeder->pending, item, position);
}

static bool take_item(void *context, const fp_item *item, bool own) {
    fp_feeder *feeder = context;
    fp_position position = feeder->enumerator.position, done = feeder->resume_after;
    if (position.count < done.count)
        return true;
    bool is_new = position.count > done.count;
    if (!is_new && position.hash != done.hash)
        return fp_fatal(&feeder->error,
                        CHANGED "the first %" PRId64 " are not the ones that were done",
                        done.count);
    if (is_new && feeder->expects_end)
        return fp_fatal(&feeder->error,
                        CHANGED "there are more than the %" PRId64 " of the finished job",
                        done.count);
    if (!feeder->has_verified && !feeder->expects_end && feeder->enumerator.walk.found)
        publish_verified(feeder);
    if (is_new && own)
        add_pending(feeder, item, position);
    return feeder->pending.size < FLUSH_BYTES || flush_pending(feeder);
}

/* Before a resumed run does any work: checks that the whole list is as it was. */
static bool check_list(fp_feeder *feeder) {
    fp_position end, expected = feeder->expected_list;
    if (!expected.count)
        return true;
    if (!count_inputs(feeder, feeder->feeding_lister, &end, &feeder->error))
        return false;
    if (end.count == expected.count && end.hash == expected.hash)
        return true;
    return fp_fatal(&feeder->error, CHANGED "%s had %" PRId64 " rows, and now has %" PRId64 "%s",
                    fp_list_name(feeder->layout->inputs), expected.count, end.count,
                    end.count == expected.count ? " that differ" : "");
}

static bool fail_without_inputs(const fp_walk *walk, fp_error *error) {
    const fp_inputs *inputs = walk->inputs;
    if (walk->missing.message[0])
        return fp_fatal(error, "no inputs found: %s", walk->missing.message);
    const char *place = inputs->path_count == 1 ? inputs->paths[0]
                        : inputs->path_count    ? "any of the paths"
                        : inputs->list          ? fp_list_name(inputs)
                                                : inputs->root;
    return fp_fatal(error, "no inputs found: no videos in %s%s", place,
                    walk->expanded ? " (--ext says which extensions count)" : "");
}

static bool feed_all(fp_feeder *feeder) {
    fp_enumerator *enumerator = &feeder->enumerator;
    if (!check_list(feeder))
        return false;
    if (!fp_enumerator_run(enumerator, feeder->list, &feeder->held, &feeder->error))
        return false;
    if (enumerator->position.count < feeder->resume_after.count)
        return fp_fatal(&feeder->error, CHANGED "there are %" PRId64 ", and %" PRId64 " were done",
                        enumerator->position.count, feeder->resume_after.count);
    if (!enumerator->walk.found)
        return fail_without_inputs(&enumerator->walk, &feeder->error);
    publish_total(feeder, enumerator);
    publish_verified(feeder);
    return flush_pending(feeder);
}

static void *run_feeding_thread(void *context) {
    fp_feeder *feeder = context;
    bool ok = feed_all(feeder);
    pthread_mutex_lock(&feeder->lock);
    feeder->status.ended = true;
    feeder->status.end = feeder->enumerator.position;
    feeder->status.common_hash = feeder->enumerator.common_hash;
    feeder->status.error = ok ? NULL : &feeder->error;
    pthread_mutex_unlock(&feeder->lock);
    fp_wake();
    return NULL;
}

bool fp_feeder_start(fp_feeder *feeder, fp_error *error) {
    if (!feeder->list || is_pipe(feeder))
        feeder->expected_list = (fp_position){0};
    feeder->status.total.own = stated_total(feeder) ? stated_total(feeder) : -1;
    feeder->enumerator = new_enumerator(feeder, feeder->feeding_lister,
                                        (fp_wait_hook){.call = flush_pending, .context = feeder});
    feeder->enumerator.take = take_item;
    feeder->enumerator.needs_existing_path = feeder->needs_existing_path;
    pthread_mutex_init(&feeder->lock, NULL);
    pthread_cond_init(&feeder->has_room, NULL);
    int failure = fp_thread_start(&feeder->feeding, run_feeding_thread, feeder);
    if (failure)
        return fp_fatal(error, "cannot start a thread: %s", strerror(failure));
    feeder->is_feeding = true;
    return true;
}

void fp_feeder_take(fp_feeder *feeder, fp_buffer *inbox, fp_feeder_status *status) {
    pthread_mutex_lock(&feeder->lock);
    if (inbox && feeder->queue.size) {
        if (inbox->size)
            fp_put_text(inbox, fp_buffer_text(&feeder->queue));
        else
            fp_buffer_swap(inbox, &feeder->queue);
        feeder->queue.size = 0;
        pthread_cond_signal(&feeder->has_room);
    }
    *status = feeder->status;
    status->ended &= !feeder->queue.size;
    pthread_mutex_unlock(&feeder->lock);
}

bool fp_feeder_stop(fp_feeder *feeder) {
    if (feeder->is_feeding) {
        pthread_mutex_lock(&feeder->lock);
        feeder->stopping = true;
        pthread_cond_signal(&feeder->has_room);
        pthread_mutex_unlock(&feeder->lock);
        bool have_ended = fp_thread_stop(feeder->feeding);
        if (feeder->is_counting)
            have_ended &= fp_thread_stop(feeder->counting);
        if (!have_ended)
            return false;
    }
    fp_buffer_free(&feeder->held);
    fp_buffer_free(&feeder->queue);
    fp_buffer_free(&feeder->pending);
    return true;
}
