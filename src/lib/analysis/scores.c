#include "lib/analysis/scores.h"

static const double motion_seconds = 0.5;

static uint16_t to_units(float value) {
    return (uint16_t)lrintf(fminf(value * FP_READING_UNIT, FP_UNMEASURED - 1));
}

/* The mean absolute difference of the luma, less what grain and compression give a still. */
static float change_between(const fp_look *a, const fp_look *b) {
    enum { NOISE = 2 };
    int sum = 0;
    for (int i = 0; i < FP_THUMB_LUMA; i++) {
        uint8_t low = FP_MIN(a->thumbnail.pixels[i], b->thumbnail.pixels[i]);
        uint8_t high = FP_MAX(a->thumbnail.pixels[i], b->thumbnail.pixels[i]);
        uint8_t difference = (uint8_t)(high - low);
        sum += (uint8_t)(FP_MAX(difference, NOISE) - NOISE);
    }
    return (float)sum / FP_THUMB_LUMA;
}

bool fp_take_reading(const fp_series *series, fp_readings *readings) {
    int64_t place = series->count - 1;
    const fp_look *look = fp_look_at(series, place);
    int64_t since = readings->count ? look->frame - readings->at[readings->count - 1].frame : 0;
    if (readings->count && since < fp_frames_in(series, 1.0 / 8, 1) && look->sharpness < 0)
        return true;
    if (!FP_TRY_RESERVE(readings, 1))
        return false;
    const fp_look *near = fp_look_at(series, fp_place_near(series, place, -FP_MAX(since, 1)));
    const fp_look *far =
        fp_look_at(series, fp_place_near(series, place, -fp_frames_in(series, motion_seconds, 1)));
    readings->at[readings->count++] =
        (fp_reading){.frame = (int32_t)look->frame,
                     .brightness = to_units(look->thumbnail.mean),
                     .sharpness = look->sharpness < 0 ? FP_UNMEASURED : to_units(look->sharpness),
                     .near_change = to_units(change_between(near, look)),
                     .far_change = to_units(change_between(far, look)),
                     .far_frames = (int32_t)(look->frame - far->frame)};
    return true;
}

double fp_seconds_of(const fp_count *count, fp_range frames) {
    const fp_timeline *timeline = &count->timeline;
    if (!(count->warnings & FP_VARIABLE_RATE))
        return (double)(frames.end - frames.start) / count->info.fps;
    int64_t end = frames.end < count->info.frames ? timeline->times.at[frames.end] : timeline->end;
    return (double)(end - timeline->times.at[frames.start]) * fp_ratio_value(timeline->tick);
}

/* How many readings come before a frame. */
static size_t rank_of(const fp_readings *readings, int64_t frame) {
    size_t low = 0, high = readings->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (readings->at[middle].frame < frame)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* The readings of a clip. */
typedef struct {
    const fp_readings *all;
    size_t first, end;
    fp_range clip;
} stretch;

/* A clip that is too short to have a reading takes the one before it, or the video's first. */
static size_t stand_in(stretch s) {
    return s.first ? s.first - 1 : 0;
}

/* Each reading counts for the time until the next one. */
static double mean_brightness(stretch s, const fp_count *count) {
    if (s.first == s.end)
        return s.all->at[stand_in(s)].brightness;
    double sum = 0, seconds = 0;
    for (size_t i = s.first; i < s.end; i++) {
        fp_range frames = {.start = i == s.first ? s.clip.start : s.all->at[i].frame,
                           .end = i + 1 == s.end ? s.clip.end : s.all->at[i + 1].frame};
        double weight = fp_seconds_of(count, frames);
        sum += s.all->at[i].brightness * weight;
        seconds += weight;
    }
    return sum / seconds;
}

static double mean_sharpness(stretch s) {
    double sum = 0, measured = 0;
    for (size_t i = s.first; i < s.end; i++) {
        if (s.all->at[i].sharpness == FP_UNMEASURED)
            continue;
        sum += s.all->at[i].sharpness;
        measured++;
    }
    if (measured)
        return sum / measured;
    for (size_t i = stand_in(s) + 1; i--;)
        if (s.all->at[i].sharpness != FP_UNMEASURED)
            return s.all->at[i].sharpness;
    return 0;
}

/* Only pairs of frames that both lie in the clip count. Without any that are half a second apart,
 * nearer ones are scaled to that. */
static double mean_motion(stretch s, const fp_count *count) {
    int64_t least_frames = llrint(count->info.fps * motion_seconds * 2 / 3);
    double far_sum = 0, far_seconds = 0, near_sum = 0, near_seconds = 0;
    for (size_t i = s.first + 1; i < s.end; i++) {
        const fp_reading *reading = &s.all->at[i];
        near_sum += reading->near_change;
        near_seconds += fp_seconds_of(count, (fp_range){reading[-1].frame, reading->frame});
        fp_range far = {reading->frame - reading->far_frames, reading->frame};
        if (far.start < s.clip.start || reading->far_frames < least_frames)
            continue;
        far_sum += reading->far_change;
        far_seconds += fp_seconds_of(count, far);
    }
    if (far_seconds)
        return far_sum / far_seconds * motion_seconds;
    return near_seconds ? near_sum / near_seconds * motion_seconds : 0;
}

static double rounded(double value, double steps_a_unit) {
    return rint(value * steps_a_unit) / steps_a_unit;
}

double fp_score_of(fp_score score, const fp_findings *findings, const fp_count *count,
                   fp_range clip) {
    const fp_readings *all = &findings->readings;
    stretch s = {
        .all = all, .first = rank_of(all, clip.start), .end = rank_of(all, clip.end), .clip = clip};
    if (score == FP_SECONDS)
        return rounded(fp_seconds_of(count, clip), 1e6);
    if (score == FP_SHARPNESS)
        return rounded(mean_sharpness(s) / FP_READING_UNIT, 100);
    /* Bars add nothing to the sums over a picture, and only to its area. */
    double share =
        (double)findings->content.width * findings->content.height / count->width / count->height;
    double mean = score == FP_MOTION ? mean_motion(s, count) : mean_brightness(s, count);
    return rounded(fmin(mean / FP_READING_UNIT / fmin(share, 1), UINT8_MAX), 100);
}
