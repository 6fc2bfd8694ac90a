#include "job/feeder.h"

#include <inttypes.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "job/os/signals.h"
#include "lib/util/hash.h"
#include "table/parse.h"

/* So that the rows of one long video still spread over the workers. */
enum { MOST_ROWS = 256, MOST_BYTES = 1 << 20 };

static fp_text path_of(fp_parser *parser, const fp_item *item) {
    fp_error ignored;
    if (item->kind == FP_ITEM_PATH || item->kind == FP_ITEM_LINE)
        return item->text;
    if (item->kind == FP_ITEM_ROW_AND_PATH)
        return fp_text_after(item->text, strlen(item->text.data) + 1);
    fp_parse_item(parser, item, &ignored);
    return parser->row.path;
}

bool fp_group_takes(fp_group *group, fp_parser *parser, const fp_item *item) {
    fp_text path = path_of(parser, item);
    uint64_t hash = XXH3_64bits(path.data, path.size);
    bool joins = hash == group->path_hash && group->rows < MOST_ROWS && group->bytes < MOST_BYTES;
    if (!joins)
        *group = (fp_group){.path_hash = hash};
    group->rows++;
    group->bytes += item->text.size;
    return joins;
}

enum { HANDOVER_BYTES = 128 << 10, QUEUE_BYTES = 512 << 10, COUNTER_NICENESS = 10 };

static bool same_position(fp_position a, fp_position b) {
    return a.count == b.count && a.hash == b.hash;
}

static bool keeps_going(void *context) {
    return !((fp_feeder *)context)->stopping;
}

static bool is_pipe(const fp_feeder *feeder) {
    return feeder->list && fp_list_is_pipe(feeder->list);
}

/* A walk is left out of the fingerprint: a mount that drops out while it is counted would make the
 * job impossible to resume. */
static void publish_total(fp_feeder *feeder, const fp_enumerator *enumerator) {
    bool list_alone = feeder->list && !is_pipe(feeder) && !enumerator->walk.expanded &&
                      !feeder->layout->inputs->path_count;
    pthread_mutex_lock(&feeder->lock);
    feeder->feed.total = (fp_total){is_pipe(feeder) ? -1 : enumerator->own,
                                    list_alone ? enumerator->position : (fp_position){0}};
    pthread_mutex_unlock(&feeder->lock);
}

static bool count_inputs(fp_feeder *feeder, fp_lister lister, fp_position *end, fp_error *error) {
    fp_enumerator enumerator = {.parser.layout = feeder->layout,
                                .shard = feeder->shard,
                                .shard_rule = feeder->shard_rule,
                                .position.hash = feeder->first_hash,
                                .waiter = {keeps_going, feeder},
                                .lister = lister};
    fp_list list;
    bool ok = !feeder->list ||
              fp_list_open(&list, feeder->layout->inputs, enumerator.waiter, lister.parquet, error);
    ok = ok && fp_enumerator_run(&enumerator, feeder->list ? &list : NULL, &(fp_buffer){0}, error);
    if (feeder->list)
        fp_list_close(&list);
    if (ok)
        publish_total(feeder, &enumerator);
    *end = enumerator.position;
    return ok;
}

static void *count(void *context) {
    fp_feeder *feeder = context;
    fp_position end;
    fp_error ignored;
    setpriority(PRIO_PROCESS, (id_t)syscall(SYS_gettid), COUNTER_NICENESS); /* Linux: this thread */
    count_inputs(feeder, feeder->counting_lister, &end, &ignored);
    return NULL;
}

/* Where each row of the list is one of this run's inputs, and it says how many it has; else 0. */
static int64_t stated_total(const fp_feeder *feeder) {
    const fp_layout *layout = feeder->layout;
    bool may_repeat = layout->has_samplers && layout->inputs->rows == FP_ROWS_HOLD_FACTS;
    bool is_all = feeder->shard.count <= 1 && !layout->inputs->path_count && !may_repeat;
    return feeder->list && is_all ? feeder->list->row_count : 0;
}

void fp_feeder_count(fp_feeder *feeder) {
    if (!feeder->is_counting && !stated_total(feeder) && !is_pipe(feeder) &&
        !feeder->expected_list.count)
        feeder->is_counting = !fp_thread_start(&feeder->counting, count, feeder);
}

static bool hand_over(void *context) {
    fp_feeder *feeder = context;
    /* Folders without videos are rejects only beside some other input. */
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

static void set_verified(fp_feeder *feeder) {
    feeder->has_verified = true;
    pthread_mutex_lock(&feeder->lock);
    feeder->feed.verified = true;
    pthread_mutex_unlock(&feeder->lock);
    fp_wake();
}

static void put_pending(fp_feeder *feeder, fp_item item, fp_position position) {
    if (feeder->groups_videos)
        item.is_in_group = fp_group_takes(&feeder->group, &feeder->enumerator.parser, &item);
    fp_wire_put(&feeder->pending, &item, position);
}

#define CHANGED "cannot resume: the inputs have changed: "

static bool take_item(void *context, const fp_item *item, bool own) {
    fp_feeder *feeder = context;
    fp_position position = feeder->enumerator.position, after = feeder->resume_after;
    if (position.count == after.count && position.hash != after.hash)
        return fp_fatal(&feeder->error,
                        CHANGED "the first %" PRId64 " are not the ones that were done",
                        after.count);
    if (position.count > after.count && feeder->expects_end)
        return fp_fatal(&feeder->error,
                        CHANGED "there are more than the %" PRId64 " of the finished job",
                        after.count);
    bool may_start = position.count >= after.count && feeder->enumerator.walk.found;
    if (may_start && !feeder->has_verified && !feeder->expects_end)
        set_verified(feeder);
    if (position.count > after.count && own)
        put_pending(feeder, *item, position);
    return feeder->pending.size < HANDOVER_BYTES || hand_over(feeder);
}

static bool check_list(fp_feeder *feeder) {
    fp_position end, expected = feeder->expected_list;
    if (!expected.count)
        return true;
    if (!count_inputs(feeder, feeder->feeding_lister, &end, &feeder->error))
        return false;
    if (same_position(end, expected))
        return true;
    return fp_fatal(&feeder->error, CHANGED "%s had %" PRId64 " rows, and now has %" PRId64 "%s",
                    fp_list_name(feeder->layout->inputs), expected.count, end.count,
                    end.count == expected.count ? " that differ" : "");
}

static bool feed_all(fp_feeder *feeder) {
    fp_enumerator *enumerator = &feeder->enumerator;
    const fp_inputs *inputs = feeder->layout->inputs;
    if (!check_list(feeder))
        return false;
    if (!fp_enumerator_run(enumerator, feeder->list, &feeder->held, &feeder->error))
        return false;
    if (enumerator->position.count < feeder->resume_after.count)
        return fp_fatal(&feeder->error, CHANGED "there are %" PRId64 ", and %" PRId64 " were done",
                        enumerator->position.count, feeder->resume_after.count);
    if (!enumerator->walk.found && enumerator->walk.missing.message[0])
        return fp_fatal(&feeder->error, "no inputs found: %s", enumerator->walk.missing.message);
    if (!enumerator->walk.found) {
        const char *place = inputs->path_count == 1 ? inputs->paths[0]
                            : inputs->path_count    ? "any of the paths"
                            : inputs->list          ? fp_list_name(inputs)
                                                    : inputs->root;
        return fp_fatal(&feeder->error, "no inputs found: no videos in %s%s", place,
                        enumerator->walk.expanded ? " (--ext says which extensions count)" : "");
    }
    publish_total(feeder, enumerator);
    set_verified(feeder);
    return hand_over(feeder);
}

static void *feed(void *context) {
    fp_feeder *feeder = context;
    bool ok = feed_all(feeder);
    pthread_mutex_lock(&feeder->lock);
    feeder->feed.ended = true;
    feeder->feed.failed = !ok;
    feeder->feed.end = feeder->enumerator.position;
    feeder->feed.outline = feeder->enumerator.outline;
    pthread_mutex_unlock(&feeder->lock);
    fp_wake();
    return NULL;
}

bool fp_feeder_start(fp_feeder *feeder, fp_error *error) {
    if (!feeder->list || is_pipe(feeder))
        feeder->expected_list = (fp_position){0};
    feeder->feed.total.own = stated_total(feeder) ? stated_total(feeder) : -1;
    feeder->enumerator = (fp_enumerator){.parser.layout = feeder->layout,
                                         .shard = feeder->shard,
                                         .shard_rule = feeder->shard_rule,
                                         .position.hash = feeder->first_hash,
                                         .needs_existing_path = feeder->needs_existing_path,
                                         .take = take_item,
                                         .waiter = {hand_over, feeder},
                                         .lister = feeder->feeding_lister};
    pthread_mutex_init(&feeder->lock, NULL);
    pthread_cond_init(&feeder->has_room, NULL);
    int failure = fp_thread_start(&feeder->feeding, feed, feeder);
    feeder->is_feeding = !failure;
    return !failure || fp_fatal(error, "cannot start a thread: %s", strerror(failure));
}

void fp_feeder_take(fp_feeder *feeder, fp_buffer *inbox, fp_feed *feed) {
    pthread_mutex_lock(&feeder->lock);
    if (inbox && feeder->queue.size) {
        if (inbox->size)
            fp_put_text(inbox, fp_buffer_text(&feeder->queue));
        else
            fp_buffer_swap(inbox, &feeder->queue);
        feeder->queue.size = 0;
        pthread_cond_signal(&feeder->has_room);
    }
    *feed = feeder->feed;
    feed->ended &= !feeder->queue.size;
    pthread_mutex_unlock(&feeder->lock);
    feed->error = feed->failed ? &feeder->error : NULL;
}

bool fp_feeder_stop(fp_feeder *feeder) {
    if (feeder->is_feeding) {
        pthread_mutex_lock(&feeder->lock);
        feeder->stopping = true;
        pthread_cond_signal(&feeder->has_room);
        pthread_mutex_unlock(&feeder->lock);
        bool fed = fp_thread_stop(feeder->feeding);
        if ((feeder->is_counting && !fp_thread_stop(feeder->counting)) || !fed)
            return false;
    }
    fp_buffer_free(&feeder->held);
    fp_buffer_free(&feeder->queue);
    fp_buffer_free(&feeder->pending);
    return true;
}
