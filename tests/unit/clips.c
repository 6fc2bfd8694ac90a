/* Clips as people write them. */
#include <stdlib.h>

#include "suites.h"
#include "table/clips.h"
#include "table/inputs.h"

START_TEST(every_spelling_of_a_clip_gives_the_same_frames) {
    static const char *const spellings[] = {"25:50",           "25-50",
                                            "[25, 50]",        "[[25,50]]",
                                            "[(25.0, 50.0),]", "[['0:00:01.000', \"0:00:02\"]]",
                                            "0:00:01:0:00:02", "0:01-0:02"};
    fp_timeline timeline = {.tick = {1, 25}};
    for (int64_t frame = 0; frame < 100; frame++)
        fp_ints_add(&timeline.times, 1000 + frame);
    fp_clip_bounds bounds = {0};
    fp_ranges clips = {0};
    fp_error error;
    for (size_t i = 0; i < FP_COUNT(spellings); i++) {
        ck_assert_msg(fp_clips_parse(fp_text_of(spellings[i]), FP_CLIPS_IN_FRAMES, &bounds, &error),
                      "%s", spellings[i]);
        ck_assert(fp_clips_resolve(&bounds, 100, &timeline, &clips, &error));
        ck_assert(clips.count == 1 && clips.at[0].start == 25 && clips.at[0].end == 50);
    }
    free(bounds.at);
    free(clips.at);
    fp_ints_free(&timeline.times);
}
END_TEST

START_TEST(what_is_no_list_of_pairs_is_refused) {
    static const char *const faults[] = {
        "5",        "1:2:3",     "[1]",       "[[1,2,3]]",
        "[[1,2]",   "[[1.5,2]]", "[[[1,2]]]", "[['0:61:00','1:00:00']]",
        "[[1,2]] x"};
    fp_clip_bounds bounds = {0};
    fp_error error;
    for (size_t i = 0; i < FP_COUNT(faults); i++)
        ck_assert_msg(!fp_clips_parse(fp_text_of(faults[i]), FP_CLIPS_IN_FRAMES, &bounds, &error),
                      "%s", faults[i]);
    free(bounds.at);
}
END_TEST

TCase *fp_clip_tests(void) {
    TCase *tests = tcase_create("clips");
    tcase_add_test(tests, every_spelling_of_a_clip_gives_the_same_frames);
    tcase_add_test(tests, what_is_no_list_of_pairs_is_refused);
    return tests;
}
