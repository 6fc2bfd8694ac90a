#include "dataset/probed_with.h"

#include <inttypes.h>
#include <math.h>

#include "lib/util/hash.h"
#include "lib/video/names.h"
#include "text/real.h"

#define CLIPS_WORD "clips="
#define WHERE_WORD "where="
#define CHECK_WORD "check="

static bool samples_by_times(const fp_sample_settings *settings) {
    return settings->plan.needs || settings->timestamps;
}

bool fp_has_probe_settings(const fp_sample_settings *settings, const fp_inputs *inputs) {
    fp_buffer words = {0};
    fp_set_probe_settings(&words, settings, inputs, &inputs->clips);
    bool has_words = words.size;
    fp_buffer_free(&words);
    bool rows_may_give_times =
        inputs->clip_unit == FP_CLIPS_IN_SECONDS || inputs->clips_column || inputs->start_column;
    return has_words || rows_may_give_times;
}

static void put_word(fp_buffer *words, const char *word) {
    if (words->size)
        fp_put_char(words, ' ');
    fp_put_string(words, word);
}

/* By value, and not by its bytes in memory, so that every machine has the same hash. */
static uint64_t add_to_hash(uint64_t hash, int64_t number) {
    uint8_t bytes[sizeof number];
    for (size_t i = 0; i < sizeof bytes; i++)
        bytes[i] = (uint8_t)((uint64_t)number >> 8 * i);
    return XXH3_64bits_withSeed(bytes, sizeof bytes, hash);
}

static void put_counting(fp_buffer *words, const fp_sample_settings *settings,
                         const fp_inputs *inputs) {
    if (settings->least_tier) {
        put_word(words, "count=");
        fp_put_string(words, fp_tier_name((fp_tier)settings->least_tier));
    }
    if (settings->strict)
        put_word(words, "strict");
    if (inputs->frame_rate.num) {
        put_word(words, "frame-folders=");
        fp_put_real(words, fp_ratio_value(inputs->frame_rate));
    }
    if (samples_by_times(settings))
        put_word(words, "times");
    if (fp_field_is_in(settings->added.set, FP_START_TIME))
        put_word(words, "start-time");
}

static void put_analysis(fp_buffer *words, const fp_analysis_settings *analysis) {
    if (analysis->detects_scenes) {
        put_word(words, "scenes=");
        fp_put_real(words, analysis->sensitivity);
        put_word(words, "min-scene=");
        fp_put_real(words, analysis->min_scene_seconds);
    }
    if (analysis->trims_transitions)
        put_word(words, "trim-transitions");
    if (analysis->gives_scores)
        put_word(words, FP_SCORES_WORD);
}

static void put_given_clips(fp_buffer *words, const fp_clip_bounds *given) {
    uint64_t hash = 0;
    for (size_t i = 0; i < given->count; i++) {
        hash = add_to_hash(hash, given->at[i].value);
        hash = add_to_hash(hash, given->at[i].is_time);
    }
    put_word(words, CLIPS_WORD);
    fp_put_format(words, "%016" PRIx64, hash);
}

void fp_set_probe_settings(fp_buffer *words, const fp_sample_settings *settings,
                           const fp_inputs *inputs, const fp_clip_bounds *given) {
    words->size = 0;
    put_counting(words, settings, inputs);
    put_analysis(words, &settings->analysis);
    if (given->count && fp_video_decides_clips(settings, given))
        put_given_clips(words, given);
}

/* A sum, since their order changes nothing. */
void fp_put_clip_conditions(fp_buffer *words, const fp_filter *filter) {
    uint64_t sum = 0;
    for (const fp_comparison *each = filter->at; each < filter->at + filter->count; each++)
        if (each->score != FP_NO_FIELD)
            sum += XXH3_64bits(each->text, strlen(each->text));
    put_word(words, WHERE_WORD);
    fp_put_format(words, "%016" PRIx64, sum);
}

static uint64_t add_scores_to_hash(uint64_t hash, const fp_scores *scores) {
    for (fp_score score = 0; score < FP_SCORE_COUNT; score++)
        for (size_t i = 0; i < scores->count; i++)
            hash = add_to_hash(hash, llrint(scores->of[score].at[i] * 1e6));
    for (size_t i = 0; i < FP_BOX_NUMBERS; i++)
        hash = add_to_hash(hash, scores->content_box[i]);
    return hash;
}

void fp_put_clip_check(fp_buffer *words, const fp_ranges *clips, const fp_scores *scores) {
    uint64_t hash = 0;
    for (size_t i = 0; i < clips->count; i++) {
        hash = add_to_hash(hash, clips->at[i].start);
        hash = add_to_hash(hash, clips->at[i].end);
    }
    if (scores)
        hash = add_scores_to_hash(hash, scores);
    put_word(words, CHECK_WORD);
    fp_put_format(words, "%08" PRIx32, (uint32_t)hash);
}

static fp_text words_before(fp_text words, const char *name) {
    const char *found = memmem(words.data, words.size, name, strlen(name));
    return found ? fp_text_trim(fp_text_between(words.data, found)) : words;
}

fp_text fp_words_before_check(fp_text words) {
    return words_before(words, CHECK_WORD);
}

fp_text fp_words_of_run(fp_text words) {
    return words_before(words_before(words, CLIPS_WORD), WHERE_WORD);
}

bool fp_has_word(fp_text words, const char *word) {
    for (fp_text each; fp_text_split(&words, ' ', &each);)
        if (fp_text_is(each, word))
            return true;
    return false;
}
