#include "lib/analysis/score.h"

#define DECLARE(name, NAME) extern const fp_score_kind fp_##name##_score;
#define LIST(name, NAME) &fp_##name##_score,
FP_EACH_SCORE(DECLARE)
const fp_score_kind *const fp_score_kinds[FP_SCORE_COUNT] = {FP_EACH_SCORE(LIST)};

double fp_score_clip(fp_score score, const fp_scored_clip *clip) {
    static const double powers_of_ten[] = {1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6};
    const fp_score_kind *kind = fp_score_kinds[score];
    double value = kind->summarise(clip), scale = powers_of_ten[kind->decimals];
    if (kind->most)
        value = fmin(value, kind->most);
    return rint(value * scale) / scale;
}

fp_level fp_level_of(float value) {
    return (fp_level)lrintf(fminf(value * FP_LEVEL_UNIT, FP_NO_LEVEL - 1));
}

double fp_range_seconds(const fp_count *count, fp_range frames) {
    const fp_timeline *timeline = &count->timeline;
    if (!(count->warnings & FP_VARIABLE_RATE))
        return (double)(frames.end - frames.start) / count->info.fps;
    int64_t end = frames.end < count->info.frames ? timeline->times.at[frames.end] : timeline->end;
    return (double)(end - timeline->times.at[frames.start]) * fp_ratio_value(timeline->tick);
}

/* A clip with no reading of its own gets the last one before it, or else the video's first. */
double fp_mean_of_thumbnails(const fp_scored_clip *clip) {
    const fp_level *levels = clip->readings;
    if (clip->first == clip->end)
        return (double)levels[FP_MAX(clip->first, 1) - 1] / FP_LEVEL_UNIT;
    double sum = 0, seconds = 0;
    for (size_t i = clip->first; i < clip->end; i++) {
        fp_range frames = {.start = i == clip->first ? clip->frames.start : clip->reading_frames[i],
                           .end =
                               i + 1 == clip->end ? clip->frames.end : clip->reading_frames[i + 1]};
        double weight = fp_range_seconds(clip->count, frames);
        sum += levels[i] * weight;
        seconds += weight;
    }
    return sum / seconds / FP_LEVEL_UNIT;
}

static fp_level level_of_picture(const fp_scored_clip *clip, size_t reading) {
    const fp_picture_levels *levels = clip->readings;
    return clip->has_own_bars ? levels[reading].in_own_bars : levels[reading].in_video_bars;
}

/* For a clip with no level of its own: the last level before it, or else the video's first. */
static double level_before(const fp_scored_clip *clip) {
    for (size_t i = FP_MAX(clip->first, 1); i--;)
        if (level_of_picture(clip, i) != FP_NO_LEVEL)
            return (double)level_of_picture(clip, i) / FP_LEVEL_UNIT;
    return 0;
}

double fp_mean_of_pictures(const fp_scored_clip *clip) {
    double sum = 0, measured = 0;
    for (size_t i = clip->first; i < clip->end; i++) {
        if (level_of_picture(clip, i) == FP_NO_LEVEL)
            continue;
        sum += level_of_picture(clip, i);
        measured++;
    }
    return measured ? sum / measured / FP_LEVEL_UNIT : level_before(clip);
}
