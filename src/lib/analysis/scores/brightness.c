/* clip_brightness: the mean luma inside the black bars, from 0 to 255. */
#include "lib/analysis/score.h"

static void measure(const fp_history *history, int64_t frames_since, void *reading) {
    *(fp_level *)reading = fp_level_of(fp_thumbnail_at(history, history->count - 1)->mean);
}

static double summarise(const fp_scored_clip *clip) {
    return fp_mean_of_thumbnails(clip) / clip->content_share;
}

const fp_score_kind fp_brightness_score = {
    .title = "brightness",
    /* 10 is an edge because the manual suggests it as the limit for "black". */
    .bin_edges = (const double[]){0, 10, 25, 50, 75, 100, 125, 150, 175, 200, 225, 245, INFINITY},
    .most = 255,
    .decimals = 2,
    .measure_thumbnail = measure,
    .summarise = summarise,
};
