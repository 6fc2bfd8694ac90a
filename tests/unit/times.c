/* The repair of timestamps. */
#include "lib/sampler/rng.h"
#include "lib/video/count/timestamps.h"
#include "suites.h"
#include "text/buffer.h"

enum { PERIOD = 40, MOST_TIMES = 12 };
#define NONE INT64_MIN

static fp_timeline repaired(const int64_t *times, size_t count) {
    fp_timeline timeline = {.tick = {1, 1000}};
    memcpy(fp_ints_extend(&timeline.times, count), times, count * sizeof *times);
    fp_repair_order(&timeline.times, PERIOD);
    fp_repair_repeats(&timeline, PERIOD);
    return timeline;
}

static const struct {
    const char *fault;
    size_t count;
    int64_t given[MOST_TIMES], wanted[MOST_TIMES];
} cases[] = {
    {"a repeat", 4, {0, 40, 40, 5000}, {0, 40, 80, 5000}},
    {"a burst", 5, {0, 40, 40, 40, 160}, {0, 40, 60, 80, 160}},
    {"one time for all", 3, {0, 0, 0}, {0, 40, 80}},
    {"missing times", 5, {NONE, 40, NONE, 120, NONE}, {0, 40, 80, 120, 160}},
    {"too early", 5, {100, 140, 0, 220, 900}, {100, 140, 180, 220, 900}},
    {"too late", 5, {0, 40, 9000, 120, 900}, {0, 40, 80, 120, 900}},
    {"a false start", 4, {9000, 140, 180, 900}, {100, 140, 180, 900}},
    {"decoding order", 7, {0, 120, 40, 80, 240, 160, 200}, {0, 120, 160, 200, 240, 280, 320}},
};

START_TEST(each_fault_gets_its_repair) {
    fp_timeline timeline = repaired(cases[_i].given, cases[_i].count);
    for (size_t frame = 0; frame < cases[_i].count; frame++)
        ck_assert_msg(timeline.times.at[frame] == cases[_i].wanted[frame], "%s: frame %zu",
                      cases[_i].fault, frame);
    fp_ints_free(&timeline.times);
}
END_TEST

START_TEST(a_clock_that_starts_again_keeps_its_spacing) {
    int64_t times[100];
    for (int64_t frame = 0; frame < 100; frame++)
        times[frame] = frame % 50 * PERIOD + (frame >= 90 ? 100 : 0);
    fp_timeline timeline = repaired(times, FP_COUNT(times));
    for (int64_t frame = 0; frame < 100; frame++)
        ck_assert_int_eq(timeline.times.at[frame], frame * PERIOD + (frame >= 90 ? 100 : 0));
    fp_ints_free(&timeline.times);
}
END_TEST

START_TEST(repeats_without_room_get_a_finer_tick) {
    fp_timeline timeline = repaired((const int64_t[]){7, 7, 8}, 3);
    ck_assert(fp_timeline_seconds(&timeline, 1) == 0.0075);
    ck_assert(fp_timeline_seconds(&timeline, 2) == 0.008);
    fp_ints_free(&timeline.times);
}
END_TEST

/* Whatever the pace around it, one wrong time moves itself or one neighbour, and no other. */
START_TEST(one_wrong_time_moves_no_far_frame) {
    fp_rng rng;
    fp_rng_seed(&rng, 1, 0, fp_text_of("times"));
    for (int round = 0; round < 3000; round++) {
        int64_t times[60] = {100000};
        for (size_t i = 1; i < FP_COUNT(times); i++)
            times[i] = times[i - 1] + (fp_rng_below(&rng, 8) ? PERIOD : 1000);
        int64_t wrong = 1 + fp_rng_below(&rng, FP_COUNT(times) - 1);
        times[wrong] = fp_rng_below(&rng, 2) ? 90000 + fp_rng_below(&rng, 30000) : NONE;
        fp_timeline timeline = repaired(times, FP_COUNT(times));
        int moved = 0;
        for (size_t i = 0; i < FP_COUNT(times); i++) {
            moved += timeline.times.at[i] != times[i];
            ck_assert(!i || timeline.times.at[i] > timeline.times.at[i - 1]);
        }
        ck_assert_msg(moved <= 1, "round %d moves %d frames", round, moved);
        fp_ints_free(&timeline.times);
    }
}
END_TEST

TCase *fp_times_tests(void) {
    TCase *tests = tcase_create("times");
    tcase_add_loop_test(tests, each_fault_gets_its_repair, 0, FP_COUNT(cases));
    tcase_add_test(tests, a_clock_that_starts_again_keeps_its_spacing);
    tcase_add_test(tests, repeats_without_room_get_a_finer_tick);
    tcase_add_test(tests, one_wrong_time_moves_no_far_frame);
    return tests;
}
