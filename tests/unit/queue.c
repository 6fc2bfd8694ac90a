/* The queue gives every item back once and in order, whatever its workers do. */
#include "job/pool/queue.h"
#include "lib/sampler/rng.h"
#include "suites.h"

enum { ITEMS = 1000, WORKERS = 4 };

static fp_batch *next(fp_queue *queue, size_t items) {
    return fp_queue_next(queue, (fp_batch_limits){.items = items, .bytes = SIZE_MAX});
}

static void fill(fp_queue *queue, int64_t count) {
    for (int64_t line = 1; line <= count; line++)
        fp_items_append(fp_queue_inbox(queue),
                        &(fp_item){.text = FP_LITERAL("a.mp4"), .line = line}, (fp_position){0});
}

static void finish(fp_queue *queue, fp_batch *batch, int64_t done) {
    batch->results.summary.tally.inputs = done;
    fp_queue_finish(queue, batch);
}

/* The worker dies between items or on one, or it gets through some of them. */
static void end_at_random(fp_queue *queue, fp_batch *batch, fp_rng *rng) {
    int64_t fate = fp_rng_below(rng, 5), place = fp_rng_below(rng, (int64_t)batch->count);
    if (fate == 0)
        fp_queue_retry(queue, batch);
    else if (fate == 1)
        finish(queue, fp_queue_isolate(queue, batch, (size_t)place), 1);
    else
        finish(queue, batch, fate == 2 ? place + 1 : (int64_t)batch->count);
}

static void commit(fp_queue *queue, int64_t *lines) {
    while (queue->first && queue->first->stage == FP_BATCH_FINISHED) {
        const fp_buffer *items = &queue->first->items;
        for (size_t offset = 0; offset < items->size;) {
            fp_item item;
            offset = fp_items_read(items, offset, &item, &(fp_position){0});
            ++*lines;
            ck_assert_int_eq(item.line, *lines);
        }
        fp_queue_drop_first(queue);
    }
}

START_TEST(items_come_out_once_and_in_order) {
    fp_queue queue = {0};
    fp_batch *running[WORKERS] = {0};
    int64_t lines = 0;
    fp_rng rng;
    fp_rng_seed(&rng, (uint32_t)_i, 0, fp_text_of("queue"));
    fill(&queue, ITEMS);
    while (queue.first || fp_queue_unbatched_bytes(&queue)) {
        fp_batch **batch = &running[fp_rng_below(&rng, WORKERS)];
        if (*batch)
            end_at_random(&queue, *batch, &rng);
        *batch = next(&queue, 1 + (size_t)fp_rng_below(&rng, 40));
        commit(&queue, &lines);
    }
    ck_assert_int_eq(lines, ITEMS);
    ck_assert(!queue.memory_bytes && !queue.waiting_count);
    fp_queue_free(&queue);
}
END_TEST

START_TEST(finished_work_behind_a_slow_batch_is_bounded) {
    fp_queue queue = {0};
    fill(&queue, 100);
    fp_batch *slow = next(&queue, 1);
    int mebibytes = 0;
    for (fp_batch *batch; (batch = next(&queue, 1)); mebibytes++) {
        fp_buffer_room(&batch->results.parts[FP_PART_RECORDS], 1 << 20);
        finish(&queue, batch, 1);
    }
    ck_assert_int_eq(mebibytes, 16);

    fp_queue_retry(&queue, slow);
    ck_assert_ptr_eq(next(&queue, 1), slow);
    fp_queue_free(&queue);
}
END_TEST

START_TEST(a_group_stays_whole_until_idle_workers_share_its_rest) {
    fp_queue queue = {0};
    for (int i = 0; i < 12; i++)
        fp_items_append(fp_queue_inbox(&queue),
                        &(fp_item){.text = FP_LITERAL("a.mp4"), .is_in_group = i != 0 && i != 3},
                        (fp_position){0});
    ck_assert_uint_eq(next(&queue, 1)->count, 3);
    fp_batch_limits limits = {.items = 1, .bytes = 1, .idle_workers = 2};
    fp_batch *group = fp_queue_next(&queue, limits);
    fp_queue_retry(&queue, group);
    ck_assert_uint_eq(fp_queue_next(&queue, limits)->count, 9);
    finish(&queue, group, 1);
    ck_assert_uint_eq(fp_queue_next(&queue, limits)->count, 4);
    ck_assert_uint_eq(next(&queue, 1)->count, 4);
    fp_queue_free(&queue);
}
END_TEST

TCase *fp_queue_tests(void) {
    TCase *tests = tcase_create("queue");
    tcase_add_loop_test(tests, items_come_out_once_and_in_order, 0, 5);
    tcase_add_test(tests, finished_work_behind_a_slow_batch_is_bounded);
    tcase_add_test(tests, a_group_stays_whole_until_idle_workers_share_its_rest);
    return tests;
}
