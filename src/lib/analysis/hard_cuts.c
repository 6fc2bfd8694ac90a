#include "lib/analysis/hard_cuts.h"

#include "lib/analysis/distance.h"

static const double neighbour_seconds = 0.12, flash_seconds = 0.16;
enum { LEAST_NEIGHBOURS = 3 };

/* The step into a look, and how many times the usual one around it that is. */
typedef struct {
    float step, step_ratio;
    float palette, palette_ratio;
    float changed_share;
} peak;

/* The places within a time, and within what is sure to be there. */
static fp_range places_around(const fp_series *series, int64_t place, double seconds) {
    int64_t frames = fp_frames_in(series, seconds, LEAST_NEIGHBOURS);
    int64_t first = fp_place_near(series, place, -frames);
    int64_t last = fp_place_near(series, place, frames);
    return (fp_range){.start = FP_MAX(first, place - FP_LOOKS_FOR_A_CUT),
                      .end = FP_MIN(last, place + FP_LOOKS_FOR_A_CUT) + 1};
}

/* How many changes of picture a step surely spans. */
static float changes_into(const fp_series *series, int64_t place) {
    double frames = (double)(fp_frame_at(series, place) - fp_frame_at(series, place - 1));
    return (float)fmax(frames * fmin(FP_FILM_RATE / series->fps, 1), 1);
}

static bool is_highest(const fp_series *series, int64_t place, fp_range around) {
    for (int64_t other = FP_MAX(around.start, 1); other < around.end; other++)
        if (fp_look_at(series, other)->step > fp_look_at(series, place)->step)
            return false;
    return true;
}

/* The usual change is the second highest nearby, since a cut may have one blended frame. */
static float usual_change(const fp_series *series, int64_t place, fp_range around,
                          float (*change_into)(const fp_series *series, int64_t place)) {
    const float noise = 0.5f;
    float highest = noise, second = noise;
    for (int64_t other = FP_MAX(around.start, 1); other < around.end; other++) {
        float change = other == place ? 0 : change_into(series, other);
        second = fmaxf(second, fminf(highest, change));
        highest = fmaxf(highest, change);
    }
    return second;
}

static float step_into(const fp_series *series, int64_t place) {
    float step = fp_look_at(series, place)->step;
    if (fp_look_at(series, place)->is_step_rough)
        step = fp_distance(fp_thumbnail_at(series, place - 1), fp_thumbnail_at(series, place), 0);
    return step / sqrtf(changes_into(series, place));
}

static float palette_into(const fp_series *series, int64_t place) {
    return fp_palette_change(fp_thumbnail_at(series, place - 1), fp_thumbnail_at(series, place)) /
           changes_into(series, place);
}

/* Each is enough for a cut. */
static const peak least_peaks[] = {
    /* Two unlike pictures, even if they have the same colours or differ only in a title. */
    {.step = 14, .step_ratio = 4},
    /* The usual one. The jerk of a pan moves pixels, but leaves the palette. */
    {.step = 8.5f, .step_ratio = 2.2f, .palette_ratio = 1.5f, .changed_share = 0.15f},
    /* A small jump in a quiet shot. */
    {.step = 5, .step_ratio = 2.8f, .palette = 6, .palette_ratio = 8, .changed_share = 0.17f},
    /* In fast motion, where every step is large. */
    {.step = 11, .step_ratio = 1.5f, .palette = 12, .palette_ratio = 6, .changed_share = 0.3f},
};

static bool reaches(peak found, peak least, float sensitivity) {
    if (found.step * sensitivity < least.step || found.palette * sensitivity < least.palette)
        return false;
    if ((found.step_ratio - 1) * sensitivity < least.step_ratio - 1)
        return false;
    if (least.palette_ratio && found.palette_ratio * sensitivity < least.palette_ratio)
        return false;
    return found.changed_share * sensitivity >= least.changed_share;
}

static bool stands_out(peak found, double sensitivity) {
    for (size_t i = 0; i < FP_COUNT(least_peaks); i++)
        if (reaches(found, least_peaks[i], (float)sensitivity))
            return true;
    return false;
}

/* Whether two pictures, one on each side of a peak, show that it has passed. The more that it was a
 * change of light, the more motion may have come between them. */
static bool is_undone(const fp_thumbnail *before, const fp_thumbnail *after, peak found) {
    const float most_share = 0.5f, palette_noise = 2;
    const float least_light = 50, share_of_light = 0.3f, alike_despite_motion = 16;
    float palette = fp_palette_change(before, after);
    if (palette > most_share * found.palette + palette_noise)
        return false;
    float alike = most_share * found.step;
    if (found.palette > least_light && palette < share_of_light * found.palette)
        alike = fmaxf(alike, alike_despite_motion);
    return fp_distance(before, after, alike) < alike;
}

/* After a flash the old picture comes back, and before its end the new one was there already. */
static bool is_flash(const fp_series *series, int64_t place, peak found) {
    fp_range around = places_around(series, place, flash_seconds);
    for (int64_t later = place + 1; later < around.end; later++)
        if (is_undone(fp_thumbnail_at(series, place - 1), fp_thumbnail_at(series, later), found))
            return true;
    for (int64_t earlier = place - 2; earlier >= around.start; earlier--)
        if (is_undone(fp_thumbnail_at(series, earlier), fp_thumbnail_at(series, place), found))
            return true;
    return false;
}

float fp_least_cut_step(double sensitivity) {
    float least = INFINITY;
    for (size_t i = 0; i < FP_COUNT(least_peaks); i++)
        least = fminf(least, least_peaks[i].step);
    return (float)(least / sensitivity);
}

bool fp_may_hide_cut(const fp_thumbnail *a, const fp_thumbnail *b, float step, double sensitivity) {
    float least_palette = INFINITY;
    for (size_t i = 0; i < FP_COUNT(least_peaks); i++)
        if (step * sensitivity >= least_peaks[i].step)
            least_palette = fminf(least_palette, least_peaks[i].palette);
    if (least_palette == INFINITY)
        return false;
    return !least_palette || fp_palette_change(a, b) * sensitivity >= least_palette;
}

bool fp_is_hard_cut(const fp_series *series, int64_t place, double sensitivity) {
    /* What is not measured yet stands in no cut's way, so the cheap measures can rule one out. */
    peak found = {.step = fp_look_at(series, place)->step,
                  .step_ratio = INFINITY,
                  .palette = INFINITY,
                  .palette_ratio = INFINITY,
                  .changed_share = INFINITY};
    if (!place || !stands_out(found, sensitivity))
        return false;
    fp_range around = places_around(series, place, neighbour_seconds);
    if (!is_highest(series, place, around))
        return false;
    found.step_ratio = found.step / usual_change(series, place, around, step_into);
    if (!stands_out(found, sensitivity))
        return false;
    const fp_thumbnail *a = fp_thumbnail_at(series, place - 1), *b = fp_thumbnail_at(series, place);
    found.palette = fp_palette_change(a, b);
    found.changed_share = fp_changed_share(a, b);
    if (!stands_out(found, sensitivity))
        return false;
    found.palette_ratio = found.palette / usual_change(series, place, around, palette_into);
    return stands_out(found, sensitivity) && !is_flash(series, place, found);
}

bool fp_is_lit_by_flash(const fp_series *series, int64_t place) {
    const float least_light = 12;
    fp_range around = places_around(series, place, flash_seconds);
    float before = fp_thumbnail_at(series, around.start)->mean;
    float after = fp_thumbnail_at(series, around.end - 1)->mean;
    return fp_thumbnail_at(series, place)->mean > fmaxf(before, after) + least_light;
}
