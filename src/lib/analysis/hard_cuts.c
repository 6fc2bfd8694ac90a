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

/* How many changes of picture a step surely spans. A high rate may only repeat a film's frames. */
static float changes_into(const fp_series *series, int64_t place) {
    const double film_rate = 24;
    double frames = (double)(fp_frame_at(series, place) - fp_frame_at(series, place - 1));
    return (float)fmax(frames * fmin(film_rate / series->fps, 1), 1);
}

static bool is_highest(const fp_series *series, int64_t place, fp_range around) {
    for (int64_t other = FP_MAX(around.start, 1); other < around.end; other++)
        if (fp_look_at(series, other)->step > fp_look_at(series, place)->step)
            return false;
    return true;
}

typedef struct {
    float highest, second;
} top_two;

static void rank(top_two *top, float value) {
    top->second = fmaxf(top->second, fminf(top->highest, value));
    top->highest = fmaxf(top->highest, value);
}

/* The usual step is the second highest nearby, since a cut may have one blended frame. */
static peak measure_peak(const fp_series *series, int64_t place, fp_range around) {
    const float noise = 0.5f;
    top_two steps = {noise, noise}, palettes = {noise, noise};
    for (int64_t other = FP_MAX(around.start, 1); other < around.end; other++) {
        const fp_thumbnail *a = fp_thumbnail_at(series, other - 1),
                           *b = fp_thumbnail_at(series, other);
        if (other == place)
            continue;
        /* A small step was measured only far enough to know that it is small. */
        rank(&steps, fp_distance(a, b, 0) / sqrtf(changes_into(series, other)));
        rank(&palettes, fp_palette_change(a, b) / changes_into(series, other));
    }
    const fp_thumbnail *a = fp_thumbnail_at(series, place - 1), *b = fp_thumbnail_at(series, place);
    peak found = {.step = fp_look_at(series, place)->step,
                  .palette = fp_palette_change(a, b),
                  .changed_share = fp_changed_share(a, b)};
    found.step_ratio = found.step / steps.second;
    found.palette_ratio = found.palette / palettes.second;
    return found;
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
    if (!place)
        return false;
    if (!fp_may_hide_cut(fp_thumbnail_at(series, place - 1), fp_thumbnail_at(series, place),
                         fp_look_at(series, place)->step, sensitivity))
        return false;
    fp_range around = places_around(series, place, neighbour_seconds);
    if (!is_highest(series, place, around))
        return false;
    peak found = measure_peak(series, place, around);
    return stands_out(found, sensitivity) && !is_flash(series, place, found);
}

bool fp_is_lit_by_flash(const fp_series *series, int64_t place) {
    const float least_light = 12;
    fp_range around = places_around(series, place, flash_seconds);
    float before = fp_thumbnail_at(series, around.start)->mean;
    float after = fp_thumbnail_at(series, around.end - 1)->mean;
    return fp_thumbnail_at(series, place)->mean > fmaxf(before, after) + least_light;
}
