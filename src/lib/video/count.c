#include "lib/video/count.h"

#include <libavutil/display.h>
#include <limits.h>
#include <math.h>

#include "lib/video/repair.h"

void fp_survey_reset(fp_survey *survey) {
    *survey = (fp_survey){
        .timeline = {.times = survey->timeline.times, .keyframes = survey->timeline.keyframes},
        .key_times = survey->key_times};
    survey->timeline.times.count = survey->timeline.keyframes.count = survey->key_times.count = 0;
}

void fp_survey_free(fp_survey *survey) {
    fp_ints_free(&survey->timeline.times);
    fp_ints_free(&survey->timeline.keyframes);
    fp_ints_free(&survey->key_times);
}

void fp_survey_orient(fp_survey *survey, const int32_t matrix[9]) {
    if (matrix[0] > 0 && matrix[4] > 0 && !matrix[1] && !matrix[3])
        return;
    double counterclockwise = av_display_rotation_get(matrix);
    if (isnan(counterclockwise))
        return;
    survey->rotation = (int)(lrint(-counterclockwise / 90) & 3) * 90;
    if ((int64_t)matrix[0] * matrix[4] < (int64_t)matrix[1] * matrix[3])
        survey->warnings |= FP_MIRRORED;
}

void fp_survey_order(fp_survey *survey) {
    fp_ints *times = &survey->timeline.times;
    if (survey->tier != FP_BY_DECODE)
        fp_ints_sort(times);
    bool rising = fp_time_is_usable(times->at[0]) && fp_time_is_usable(times->at[times->count - 1]);
    for (size_t i = 1; i < times->count; i++)
        rising &= times->at[i] > times->at[i - 1];
    if (!rising)
        survey->warnings |= FP_UNRELIABLE_TIMESTAMPS;
}

static double ticks_per_frame(const fp_survey *survey, fp_ratio rate) {
    return (double)survey->timeline.tick.den * (double)rate.den /
           ((double)survey->timeline.tick.num * (double)rate.num);
}

/* Whether every frame is within `tolerance` ticks of where a steady period puts it. */
static bool keeps_time(const fp_survey *survey, double period, double tolerance) {
    const fp_ints *times = &survey->timeline.times;
    bool kept = true;
    for (int64_t i = 1; i < (int64_t)times->count; i++)
        kept &= fabs((double)(times->at[i] - times->at[0]) - (double)i * period) <= tolerance;
    return kept;
}

fp_ratio fp_survey_rate_of(const fp_survey *survey, int64_t steps, int64_t from, int64_t to) {
    fp_ratio tick = survey->timeline.tick, rate;
    if (!fp_time_is_usable(from) || !fp_time_is_usable(to) || to <= from ||
        __builtin_mul_overflow(steps, tick.den, &rate.num) ||
        __builtin_mul_overflow(to - from, tick.num, &rate.den))
        return (fp_ratio){0};
    return rate;
}

static fp_ratio measured_rate(const fp_survey *survey) {
    const fp_ints *times = &survey->timeline.times;
    return fp_survey_rate_of(survey, (int64_t)times->count - 1, times->at[0],
                             times->at[times->count - 1]);
}

fp_ratio fp_survey_usual_rate(const fp_survey *survey) {
    if (survey->warnings & FP_UNRELIABLE_TIMESTAMPS || survey->timeline.times.count < 2)
        return (fp_ratio){0};
    fp_ratio measured = measured_rate(survey);
    int64_t whole = measured.num ? llrint(fmin(fp_ratio_value(measured), 1000)) : 0;
    const fp_ratio usual[] = {{whole, 1}, {whole * 1000, 1001}};
    for (size_t i = 0; whole && i < FP_COUNT(usual); i++)
        if (keeps_time(survey, ticks_per_frame(survey, usual[i]), 0.999))
            return usual[i];
    return (fp_ratio){0};
}

static fp_ratio choose_rate(fp_ratio stated, fp_ratio measured) {
    if (stated.num <= 0 || stated.den <= 0)
        return measured.num ? measured : (fp_ratio){25, 1}; /* what FFmpeg plays a still at */
    if (measured.num && fabs(fp_ratio_value(stated) / fp_ratio_value(measured) - 1) > 0.1)
        return measured;
    return stated;
}

static int64_t whole_period(const fp_survey *survey, fp_ratio rate) {
    return (int64_t)fmax(1, fmin(ticks_per_frame(survey, rate) + 1e-6, INT_MAX));
}

/* The rate is measured before repeats are moved apart, so that it comes from the file's own times.
 */
static void settle_unreliable_times(fp_survey *survey) {
    fp_timeline *timeline = &survey->timeline;
    fp_ratio rate = choose_rate(survey->rate, survey->packet_rate);
    int64_t step = survey->stores_times ? fp_usual_step(&timeline->times) : 0;
    int64_t period = step ? FP_MIN(step, INT_MAX) : whole_period(survey, rate);
    fp_repair_order(&timeline->times, period);
    survey->rate = survey->stores_times ? choose_rate(survey->rate, measured_rate(survey)) : rate;
    fp_repair_repeats(timeline, period);
}

void fp_survey_settle(fp_survey *survey) {
    fp_timeline *timeline = &survey->timeline;
    fp_ints_sort(&survey->key_times);
    for (size_t i = 0; i < survey->key_times.count; i++)
        fp_ints_add(&timeline->keyframes,
                    (int64_t)fp_ints_rank(&timeline->times, survey->key_times.at[i]));

    if (survey->warnings & FP_UNRELIABLE_TIMESTAMPS) {
        settle_unreliable_times(survey);
    } else {
        survey->rate = choose_rate(survey->rate, measured_rate(survey));
        double period = ticks_per_frame(survey, survey->rate);
        if (!keeps_time(survey, period, period / 2))
            survey->warnings |= FP_VARIABLE_RATE;
    }
    int64_t last_time = timeline->times.at[timeline->times.count - 1];
    timeline->end = last_time + whole_period(survey, survey->rate);
}
