#include "lib/video/count/count.h"

#include <libavutil/display.h>
#include <limits.h>
#include <math.h>
#include <string.h>

#include "lib/util/array.h"
#include "lib/video/count/timestamps.h"
#include "lib/video/shape.h"
#include <float.h>

void fp_count_reset(fp_count *count) {
    *count = (fp_count){
        .timeline = {.times = count->timeline.times, .keyframes = count->timeline.keyframes},
        .key_times = count->key_times,
        .key_entries = count->key_entries};
    count->timeline.times.count = count->timeline.keyframes.count = 0;
    count->key_times.count = count->key_entries.count = 0;
}

void fp_count_free(fp_count *count) {
    fp_ints_free(&count->timeline.times);
    fp_ints_free(&count->timeline.keyframes);
    fp_ints_free(&count->key_times);
    fp_ints_free(&count->key_entries);
}

void fp_count_orient(fp_count *count, const int32_t matrix[9]) {
    if (matrix[0] > 0 && matrix[4] > 0 && !matrix[1] && !matrix[3])
        return;
    double counterclockwise = av_display_rotation_get(matrix);
    if (isnan(counterclockwise))
        return;
    long quarter_turns = lrint(-counterclockwise / 90);
    count->rotation = (int)(quarter_turns + 4) % 4 * 90;
    if ((int64_t)matrix[0] * matrix[4] < (int64_t)matrix[1] * matrix[3])
        count->warnings |= FP_MIRRORED;
}

/* Sets the count's shortest and longest step. Returns false where a time repeats or falls. */
static bool measure_steps(fp_count *count) {
    const fp_ints *times = &count->timeline.times;
    const int64_t *last = times->at + times->count - 1;
    uint64_t shortest = UINT64_MAX, longest = 0;
    for (const int64_t *time = times->at; time < last; time++) {
        if (time[1] <= time[0])
            return false;
        uint64_t step = (uint64_t)time[1] - (uint64_t)time[0];
        shortest = FP_MIN(shortest, step);
        longest = FP_MAX(longest, step);
    }
    count->shortest_step = shortest;
    count->longest_step = longest;
    return true;
}

void fp_count_order(fp_count *count) {
    fp_ints *times = &count->timeline.times;
    bool rises = measure_steps(count);
    if (!rises && count->tier != FP_BY_DECODE) {
        fp_ints_sort(times);
        rises = measure_steps(count);
    }
    if (!rises || !fp_time_is_usable(times->at[0]) ||
        !fp_time_is_usable(times->at[times->count - 1]))
        count->warnings |= FP_UNRELIABLE_TIMESTAMPS;
}

static double ticks_per_frame(const fp_count *count, fp_ratio rate) {
    return (double)count->timeline.tick.den * (double)rate.den /
           ((double)count->timeline.tick.num * (double)rate.num);
}

/* Whether every frame is within `tolerance` ticks of where a steady period puts it. */
static bool keeps_time(const fp_count *count, double period, double tolerance) {
    const fp_ints *times = &count->timeline.times;
    /* Most videos would stay within the tolerance even if every step were as far off as their
     * worst. The margin covers the rounding in the loop below. */
    double frames = (double)times->count;
    double worst =
        fmax(period - (double)count->shortest_step, (double)count->longest_step - period);
    double rounding = period * frames * DBL_EPSILON;
    if ((worst * frames + rounding) * 2 < tolerance)
        return true;
    bool kept = true;
    for (int64_t i = 1; i < (int64_t)times->count; i++)
        kept &= fabs((double)(times->at[i] - times->at[0]) - (double)i * period) <= tolerance;
    return kept;
}

fp_ratio fp_count_rate_of(const fp_count *count, int64_t steps, int64_t from, int64_t to) {
    fp_ratio tick = count->timeline.tick, rate;
    if (!fp_time_is_usable(from) || !fp_time_is_usable(to) || to <= from ||
        __builtin_mul_overflow(steps, tick.den, &rate.num) ||
        __builtin_mul_overflow(to - from, tick.num, &rate.den))
        return (fp_ratio){0};
    return rate;
}

static fp_ratio measured_rate(const fp_count *count) {
    const fp_ints *times = &count->timeline.times;
    return fp_count_rate_of(count, (int64_t)times->count - 1, times->at[0],
                            times->at[times->count - 1]);
}

fp_ratio fp_count_usual_rate(const fp_count *count) {
    if (count->warnings & FP_UNRELIABLE_TIMESTAMPS || count->timeline.times.count < 2)
        return (fp_ratio){0};
    fp_ratio measured = measured_rate(count);
    int64_t whole = measured.num ? llrint(fmin(fp_ratio_value(measured), 1000)) : 0;
    const fp_ratio usual[] = {{whole, 1}, {whole * 1000, 1001}};
    for (size_t i = 0; whole && i < FP_COUNT(usual); i++)
        if (keeps_time(count, ticks_per_frame(count, usual[i]), 0.999))
            return usual[i];
    return (fp_ratio){0};
}

/* The stated rate, unless there is none or it is more than a tenth off the measured one. */
static fp_ratio choose_rate(fp_ratio stated, fp_ratio measured) {
    if (stated.num <= 0 || stated.den <= 0)
        return measured.num ? measured : (fp_ratio){25, 1}; /* FFmpeg's rate for a still */
    if (measured.num && fabs(fp_ratio_value(stated) / fp_ratio_value(measured) - 1) > 0.1)
        return measured;
    return stated;
}

static int64_t whole_period(const fp_count *count, fp_ratio rate) {
    return (int64_t)fmax(1, fmin(ticks_per_frame(count, rate) + 1e-6, INT_MAX));
}

/* The rate is measured before repeated times are moved apart, so that it reflects the file's own
 * times. */
static bool repair_times(fp_count *count) {
    fp_timeline *timeline = &count->timeline;
    fp_ratio rate = choose_rate(count->rate, count->packet_rate);
    int64_t step = count->stores_times ? fp_usual_step(&timeline->times) : 0;
    if (step < 0)
        return false;
    int64_t period = step ? FP_MIN(step, INT_MAX) : whole_period(count, rate);
    fp_repair_order(&timeline->times, period);
    count->rate = count->stores_times ? choose_rate(count->rate, measured_rate(count)) : rate;
    fp_repair_repeats(timeline, period);
    return true;
}

/* Finds the frame number of each keyframe. Where keyframes are many, one pass over both lists
 * costs less than a search for each. */
static void number_keyframes(const fp_count *count, int64_t *keyframes) {
    enum { STEPS_WORTH_A_SEARCH = 32 };
    const fp_ints *times = &count->timeline.times, *keys = &count->key_times;
    bool is_dense = keys->count * STEPS_WORTH_A_SEARCH > times->count;
    bool walks = is_dense && count->tier != FP_BY_DECODE; /* a decode's times may be in disorder */
    for (size_t i = 0, frame = 0; i < keys->count; i++) {
        if (!walks)
            frame = fp_ints_rank(times, keys->at[i]);
        while (walks && frame < times->count && times->at[frame] < keys->at[i])
            frame++;
        keyframes[i] = (int64_t)frame;
    }
}

bool fp_count_finish(fp_count *count) {
    fp_timeline *timeline = &count->timeline;
    fp_ints_sort(&count->key_times);
    int64_t *keyframes = fp_ints_try_extend(&timeline->keyframes, count->key_times.count);
    if (!keyframes)
        return false;
    number_keyframes(count, keyframes);

    if (count->warnings & FP_UNRELIABLE_TIMESTAMPS) {
        if (!repair_times(count))
            return false;
    } else {
        count->rate = choose_rate(count->rate, measured_rate(count));
        double period = ticks_per_frame(count, count->rate);
        if (!keeps_time(count, period, period / 2))
            count->warnings |= FP_VARIABLE_RATE;
    }
    int64_t last_time = timeline->times.at[timeline->times.count - 1];
    timeline->end = last_time + whole_period(count, count->rate);
    return true;
}

void fp_count_describe(fp_count *count, int64_t bytes) {
    fp_size coded = {.width = count->width, .height = count->height};
    fp_size upright = fp_rotate_size(coded, count->rotation);
    int64_t frames = (int64_t)count->timeline.times.count;
    double fps = fp_ratio_value(count->rate);
    count->info = (fp_video_info){
        .frames = frames,
        .fps = fps,
        .duration = (double)frames / fps,
        .width = upright.width,
        .height = upright.height,
        .rotation = count->rotation,
        .stream = count->stream,
        .codec = count->codec,
        .counted_by = count->tier,
        .warnings = count->warnings,
        .bytes = bytes,
        .slow_reason = count->slow_reason,
    };
}

int64_t fp_count_start_of(const fp_count *count, int64_t frame) {
    const fp_ints *keyframes = &count->timeline.keyframes;
    size_t before = fp_count_may_skip(count) ? fp_ints_rank(keyframes, frame + 1) : 0;
    return before ? keyframes->at[before - 1] : 0;
}

/* Names in records ---------------------------------------------------------------------------- */

/* In the order of their bits. */
static const char *const warning_names[] = {
    "truncated",       "decode_errors", "hidden_frames", "variable_rate", "unreliable_timestamps",
    "several_streams", "mirrored",      "size_changes",  "hdr",
};

const char *fp_tier_name(fp_tier tier) {
    static const char *const names[] = {"index", "scan", "decode"};
    return names[tier];
}

const char *fp_warning_name(unsigned warning) {
    for (size_t bit = 0; bit < FP_COUNT(warning_names); bit++)
        if (warning == 1U << bit)
            return warning_names[bit];
    return NULL;
}

char *fp_write_warnings(char *at, unsigned warnings) {
    const char *start = at;
    for (size_t bit = 0; warnings >> bit && bit < FP_COUNT(warning_names); bit++) {
        if (!(warnings & 1U << bit))
            continue;
        if (at > start)
            *at++ = ',';
        at = mempcpy(at, warning_names[bit], strlen(warning_names[bit]));
    }
    return at;
}
