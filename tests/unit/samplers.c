/* Seeded properties of every sampler in the registry, under random settings. */
#include <stdlib.h>

#include "dataset/options.h"
#include "lib/sampler/choices.h"
#include "lib/sampler/sampler.h"
#include "suites.h"
#include "text/numbers.h"

static void put_random_value(const fp_option *option, fp_rng *rng, fp_buffer *text) {
    fp_text words = fp_text_of(option->argument ? option->argument : "true|false"), word = words;
    if (option->type == FP_OPTION_CHOICE || option->type == FP_OPTION_FLAG) {
        for (int64_t i = fp_rng_below(rng, (int64_t)fp_text_count(words, '|') + 1); i >= 0; i--)
            fp_text_split(&words, '|', &word);
        fp_put_text(text, word);
        return;
    }
    fp_put_int(text, 1 + fp_rng_below(rng, 12));
    if (option->type == FP_OPTION_INT_LIST)
        fp_put_string(text, ",3");
    if (option->type == FP_OPTION_CUSTOM)
        fp_put_string(text, ":1:2,9,5:harmonic");
}

/* NULL where the values drawn do not go together. */
static void *random_settings(const fp_sampler *sampler, fp_rng *rng, fp_choices *choices) {
    int chosen[2]; /* one of each set */
    for (int set = 0; set < (int)FP_COUNT(chosen); set++)
        chosen[set] = FP_ALTERNATIVE(set, 1 + (int)fp_rng_below(rng, 2));
    for (const fp_option *option = sampler->options; option && option->name; option++) {
        fp_buffer text = {0};
        put_random_value(option, rng, &text);
        int alternative = chosen[option->alternative / FP_ALTERNATIVES_IN_A_SET];
        if (option->required ||
            (option->alternative ? option->alternative == alternative : fp_rng_below(rng, 4) > 0))
            fp_choices_add(choices, option->name, fp_buffer_text(&text), option->name,
                           FP_FROM_FLAG);
        fp_buffer_free(&text);
    }
    fp_error error;
    void *settings = fp_allocate(1, sampler->settings_size);
    if (fp_choices_apply(choices, sampler->options, settings, &error) &&
        (!sampler->prepare || sampler->prepare(settings, &error)))
        return settings;
    free(settings);
    return NULL;
}

static void check_pick(const fp_sampler *sampler, const fp_subject *subject,
                       const fp_choices *choices, const fp_pick *pick) {
    size_t outside = 0, values = 0;
    for (size_t i = 0; i < pick->indices.count; i++) {
        bool inside = false;
        for (const fp_range *clip = subject->clips; clip < subject->clips + subject->clip_count;
             clip++)
            inside |= pick->indices.at[i] >= clip->start && pick->indices.at[i] < clip->end;
        outside += !inside;
    }
    for (const fp_sampler_field *field = sampler->fields; field && field->name; field++)
        values += field->per_clip ? subject->clip_count : 1;
    const fp_choice *count = fp_choices_find(choices, "num-frames");
    bool as_promised =
        count ? pick->indices.count == strtoul(count->text, NULL, 10) : pick->indices.count > 0;
    ck_assert_msg(!outside && as_promised && pick->values.count == values, "%s", sampler->name);
}

START_TEST(picks_stay_in_their_clips_and_have_the_promised_count) {
    const fp_sampler *sampler = fp_samplers[_i];
    fp_timeline timeline = {.tick = {1, 600}};
    fp_pick pick = {0};
    fp_rng rng;
    fp_rng_seed(&rng, 7, 0, fp_text_of(sampler->name));
    for (int64_t frame = 0; frame < 1000; frame++) {
        fp_ints_add(&timeline.times, timeline.end);
        timeline.end += 1 + fp_rng_below(&rng, 40);
        if (frame % 12 == 0)
            fp_ints_add(&timeline.keyframes, frame);
    }
    int picks = 0;
    for (int round = 0; round < 1500; round++) {
        fp_choices choices = {0};
        void *settings = random_settings(sampler, &rng, &choices);
        int64_t start = fp_rng_below(&rng, 50),
                end = start + 1 + fp_rng_below(&rng, round % 2 ? 20 : 400);
        const fp_range clips[] = {{start, end}, {end + 7, end + 8 + fp_rng_below(&rng, 400)}};
        fp_subject subject = {clips, sampler->joins_clips && round % 3 ? 2 : 1, 29.97, &timeline,
                              0};
        if (settings && sampler->count_parts)
            subject.part = sampler->count_parts(settings, &subject) - 1;
        fp_error error = {.cause = FP_OK};
        pick.indices.count = pick.values.count = 0;
        if (settings && sampler->sample(settings, &subject, &rng, &pick, &error)) {
            check_pick(sampler, &subject, &choices, &pick);
            picks++;
        } else if (settings) {
            ck_assert_int_eq(error.cause, FP_TOO_SHORT);
            ck_assert_str_ne(error.message, "");
        }
        free(settings);
        fp_choices_free(&choices);
    }
    ck_assert_int_gt(picks, 300);
    fp_ints_free(&pick.indices);
    fp_ints_free(&pick.values);
    fp_ints_free(&timeline.times);
    fp_ints_free(&timeline.keyframes);
}
END_TEST

TCase *fp_sampler_tests(void) {
    TCase *tests = tcase_create("samplers");
    int count = 0;
    while (fp_samplers[count])
        count++;
    tcase_add_loop_test(tests, picks_stay_in_their_clips_and_have_the_promised_count, 0, count);
    return tests;
}
