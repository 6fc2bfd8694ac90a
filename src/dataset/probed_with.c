#include "dataset/probed_with.h"

#include <inttypes.h>
#include <math.h>

#include "lib/util/hash.h"
#include "lib/video/count/count.h"
#include "text/numbers.h"

#define SCORES_KEY "scores"
#define BOXES_KEY "boxes"
#define CLIPS_KEY "clips="
#define WHERE_KEY "where="
#define CHECK_KEY "check="

/* Starts a setting. If it has a value, the caller appends that. */
static void put_key(fp_buffer *out, const char *key) {
    if (out->size)
        fp_put_char(out, ' ');
    fp_put_string(out, key);
}

/* Hashes the number as little-endian bytes, so that every machine gets the same hash. */
static uint64_t add_to_hash(uint64_t hash, int64_t number) {
    uint8_t bytes[sizeof number];
    for (size_t i = 0; i < sizeof bytes; i++)
        bytes[i] = (uint8_t)((uint64_t)number >> 8 * i);
    return XXH3_64bits_withSeed(bytes, sizeof bytes, hash);
}

static void put_counting(fp_buffer *out, const fp_sample_settings *settings,
                         const fp_inputs *inputs) {
    if (settings->least_tier) {
        put_key(out, "count=");
        fp_put_string(out, fp_tier_name((fp_tier)settings->least_tier));
    }
    if (settings->strict)
        put_key(out, "strict");
    if (inputs->frame_rate.num) {
        put_key(out, "frame-folders=");
        fp_put_real(out, fp_ratio_value(inputs->frame_rate));
    }
    if (settings->plan.needs || settings->timestamps)
        put_key(out, "times");
    if (fp_adds_field(settings, FP_START_TIME))
        put_key(out, "start-time");
}

static void put_analysis(fp_buffer *out, const fp_analysis_settings *analysis) {
    if (analysis->detects_scenes) {
        put_key(out, "scenes=");
        fp_put_real(out, analysis->sensitivity);
        put_key(out, "min-scene=");
        fp_put_real(out, analysis->min_scene_seconds);
    }
    if (analysis->max_scene_seconds) {
        put_key(out, "max-scene=");
        fp_put_real(out, analysis->max_scene_seconds);
    }
    if (analysis->trims_transitions)
        put_key(out, "trim-transitions");
    if (analysis->gives_scores)
        put_key(out, SCORES_KEY);
}

static void put_given_clips(fp_buffer *out, const fp_clip_bounds *given) {
    uint64_t hash = 0;
    for (size_t i = 0; i < given->count; i++) {
        hash = add_to_hash(hash, given->at[i].value);
        hash = add_to_hash(hash, given->at[i].is_time);
    }
    put_key(out, CLIPS_KEY);
    fp_put_format(out, "%016" PRIx64, hash);
}

void fp_probed_with_start(fp_buffer *out, const fp_sample_settings *settings,
                          const fp_inputs *inputs, const fp_clip_bounds *given) {
    out->size = 0;
    put_counting(out, settings, inputs);
    put_analysis(out, &settings->analysis);
    if (fp_adds_field(settings, FP_CLIP_BOX))
        put_key(out, BOXES_KEY);
    if (given->count && fp_video_decides_clips(settings, given))
        put_given_clips(out, given);
}

bool fp_needs_probed_with(const fp_sample_settings *settings, const fp_inputs *inputs) {
    fp_buffer text = {0};
    fp_probed_with_start(&text, settings, inputs, &inputs->clips);
    bool has_settings = text.size;
    fp_buffer_free(&text);
    bool rows_may_give_times =
        inputs->clip_unit == FP_CLIPS_IN_SECONDS || inputs->clips_column || inputs->start_column;
    return has_settings || rows_may_give_times;
}

/* The conditions' hashes are added up, so that their order does not matter. */
void fp_probed_with_add_where(fp_buffer *out, const fp_filtering *filtering) {
    uint64_t sum = 0;
    for (size_t i = 0; i < filtering->filter->count; i++) {
        const fp_comparison *comparison = &filtering->filter->at[i];
        if (comparison->score != FP_NO_FIELD || filtering->list_of[i])
            sum += XXH3_64bits(comparison->text, strlen(comparison->text));
    }
    put_key(out, WHERE_KEY);
    fp_put_format(out, "%016" PRIx64, sum);
}

static uint64_t add_scores_to_hash(uint64_t hash, const fp_scores *scores) {
    for (fp_score score = 0; score < FP_SCORE_COUNT; score++)
        for (size_t i = 0; i < scores->count; i++)
            hash = add_to_hash(hash, llrint(scores->of[score].at[i] * 1e6));
    for (size_t i = 0; i < FP_BOX_NUMBERS; i++)
        hash = add_to_hash(hash, scores->content_box[i]);
    for (size_t i = 0; fp_scores_have(scores, FP_CLIP_BOX) && i < scores->count; i++) {
        fp_rect box = scores->boxes.at[i];
        hash = add_to_hash(add_to_hash(hash, box.left), box.top);
        hash = add_to_hash(add_to_hash(hash, box.width), box.height);
    }
    return hash;
}

void fp_probed_with_add_check(fp_buffer *out, const fp_ranges *clips, const fp_scores *scores) {
    uint64_t hash = 0;
    for (size_t i = 0; i < clips->count; i++) {
        hash = add_to_hash(hash, clips->at[i].start);
        hash = add_to_hash(hash, clips->at[i].end);
    }
    if (scores)
        hash = add_scores_to_hash(hash, scores);
    put_key(out, CHECK_KEY);
    fp_put_format(out, "%08" PRIx32, (uint32_t)hash);
}

static fp_text part_before(fp_text text, const char *key) {
    const char *found = memmem(text.data, text.size, key, strlen(key));
    return found ? fp_text_trim(fp_text_between(text.data, found)) : text;
}

fp_text fp_probed_with_settings(fp_text probed_with) {
    return part_before(probed_with, CHECK_KEY);
}

fp_text fp_probed_with_run_settings(fp_text settings) {
    return part_before(part_before(settings, CLIPS_KEY), WHERE_KEY);
}

fp_field_set fp_probed_with_scores(fp_text probed_with) {
    fp_field_set fields = 0;
    for (fp_text setting; fp_text_split(&probed_with, ' ', &setting);) {
        if (fp_text_is(setting, SCORES_KEY))
            fields |= FP_SCORED_FIELDS;
        if (fp_text_is(setting, BOXES_KEY))
            fields |= fp_field_bit(FP_CLIP_BOX);
    }
    return fields;
}
