/* clip_seconds: the clip's duration. */
#include "lib/analysis/score.h"

static double summarise(const fp_scored_clip *clip) {
    return fp_range_seconds(clip->count, clip->frames);
}

const fp_score_kind fp_seconds_score = {
    .title = "shot length (seconds)",
    .bin_edges = (const double[]){0, 0.5, 1, 2, 3, 5, 10, 20, 30, 60, 120, 300, INFINITY},
    .decimals = 6,
    .summarise = summarise,
};
