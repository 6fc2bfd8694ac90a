#include "lib/analysis/hard_cuts.h"

#include "lib/analysis/distance.h"

float fp_least_cut_step(double sensitivity) {
    return (float)(7 / sensitivity);
}

/* What a step over frames that were passed over comes to for one of them. */
static float single_step(const fp_series *series, int64_t place) {
    int64_t frames = fp_frame_at(series, place) - fp_frame_at(series, place - 1);
    return fp_look_at(series, place)->step / sqrtf((float)frames);
}

/* The places within a number of frames, and within what is sure to be there. */
static fp_range places_around(const fp_series *series, int64_t place, int64_t frames) {
    int64_t first = fp_place_near(series, place, -frames),
            last = fp_place_near(series, place, frames);
    return (fp_range){.start = FP_MAX(first, place - FP_LOOKS_FOR_A_CUT),
                      .end = FP_MIN(last, place + FP_LOOKS_FOR_A_CUT) + 1};
}

/* The highest neighbour is left out of the comparison: a cut may have one blended frame. */
static bool stands_out(const fp_series *series, int64_t place, double sensitivity) {
    float step = fp_look_at(series, place)->step, highest = 0, second = 0;
    fp_range around = places_around(series, place, fp_frames_in(series, 0.12, 3));
    for (int64_t other = FP_MAX(around.start, 1); other < around.end; other++) {
        if (other == place)
            continue;
        float level = single_step(series, other);
        second = fmaxf(second, fminf(highest, level));
        highest = fmaxf(highest, level);
    }
    float ratio = (float)(1 + (2.2 - 1) / sensitivity);
    return step >= highest && step >= ratio * second;
}

/* After a flash the old picture comes back, and before its end the new one was there already. */
static bool is_flash(const fp_series *series, int64_t place) {
    float alike = 0.6 * fp_look_at(series, place)->step;
    fp_range around = places_around(series, place, fp_frames_in(series, 0.16, 3));
    const fp_thumbnail *before = fp_thumbnail_at(series, place - 1);
    const fp_thumbnail *after = fp_thumbnail_at(series, place);
    for (int64_t later = place + 1; later < around.end; later++)
        if (fp_distance(before, fp_thumbnail_at(series, later), alike) < alike)
            return true;
    for (int64_t earlier = place - 2; earlier >= around.start; earlier--)
        if (fp_distance(fp_thumbnail_at(series, earlier), after, alike) < alike)
            return true;
    return false;
}

bool fp_is_hard_cut(const fp_series *series, int64_t place, double sensitivity) {
    if (!place || fp_look_at(series, place)->step < fp_least_cut_step(sensitivity))
        return false;
    return stands_out(series, place, sensitivity) && !is_flash(series, place);
}
