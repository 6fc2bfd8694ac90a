#include "lib/analysis/cuts.h"

#include <stdlib.h>

#include "lib/analysis/pixels.h"
#include "lib/analysis/thumbnail.h"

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

/* Longer than this, blank frames are a shot of their own. */
static const double longest_pause_seconds = 0.9;
static const double longest_flash_seconds = 0.5, longest_repeat_seconds = 0.07;
/* A scene that is nearly blank all along has no fades. */
static const float least_contrast = 10;
static const float fade_strength = 1000;

/* Whether the picture goes on emerging from a blank one, at much the pace that it has so far. */
static bool goes_on(const fp_series *series, const fp_look *blank, const fp_look *from,
                    const fp_look *to) {
    const float least_share_of_pace = 0.3f;
    float level = fp_luma_difference(&blank->thumbnail, &from->thumbnail);
    float gain = fp_luma_difference(&blank->thumbnail, &to->thumbnail) - level;
    int64_t film_frame = fp_frames_in(series, 1.0 / FP_FILM_RATE, 1);
    float pace = level / (float)(llabs(from->frame - blank->frame) - 1 + film_frame);
    return to != from && gain > least_share_of_pace * pace * (float)llabs(to->frame - from->frame);
}

/* From a blank look outwards: the first look at which the picture is whole. */
static int64_t end_of_ramp(const fp_series *series, int64_t blank, int direction) {
    const fp_look *origin = fp_look_at(series, blank);
    int64_t place = blank + direction;
    for (;;) {
        const fp_look *look = fp_look_at(series, place);
        int64_t next = fp_place_near(series, place, direction);
        /* Frames that are shown again do not end it. */
        if (!goes_on(series, origin, look, fp_look_at(series, next)))
            next = fp_place_near(series, place,
                                 direction * fp_frames_in(series, longest_repeat_seconds, 1));
        if (!goes_on(series, origin, look, fp_look_at(series, next)))
            return place;
        place = next;
    }
}

static void start_run(fp_fade_finder *finder, const fp_series *series, int64_t place) {
    int64_t first = place ? fp_frame_at(series, place) : 0;
    *finder = (fp_fade_finder){.is_in_run = true, .fade_out = {first, first}, .place_before = -1};
    if (!place)
        return;
    finder->place_before = end_of_ramp(series, place, -1);
    finder->fade_out.start = fp_frame_at(series, finder->place_before) + 1;
    finder->contrast_before = fp_luma_difference(fp_thumbnail_at(series, finder->place_before),
                                                 fp_thumbnail_at(series, place));
}

static bool add_edge(fp_cuts *cuts, int64_t frame, fp_range blend, float contrast) {
    return contrast < least_contrast ||
           fp_cuts_add(cuts, (fp_cut){.frame = frame, .blend = blend, .strength = fade_strength});
}

/* The picture is back at once, after white or after black that came without a fade. */
static bool is_blank_flash(const fp_fade_finder *finder, const fp_series *series,
                           int64_t last_blank, int64_t place_after, bool has_ramps) {
    const float alike = 16;
    int64_t frames = fp_frame_at(series, place_after) - finder->fade_out.start;
    if (!fp_series_has(series, finder->place_before) ||
        frames > fp_frames_in(series, longest_flash_seconds, 3))
        return false;
    if (has_ramps && fp_thumbnail_at(series, last_blank)->mean < FP_BRIGHTEST_BLACK)
        return false;
    const fp_thumbnail *before = fp_thumbnail_at(series, finder->place_before);
    return fp_distance(before, fp_thumbnail_at(series, place_after), alike) < alike;
}

static bool end_run(const fp_fade_finder *finder, const fp_series *series, int64_t last_blank,
                    fp_cuts *cuts) {
    int64_t place_after = end_of_ramp(series, last_blank, 1);
    float contrast_after = fp_luma_difference(fp_thumbnail_at(series, place_after),
                                              fp_thumbnail_at(series, last_blank));
    fp_range out = finder->fade_out;
    fp_range in = {fp_frame_at(series, last_blank) + 1, fp_frame_at(series, place_after)};
    bool has_ramps = out.end > out.start || in.end > in.start;
    if (is_blank_flash(finder, series, last_blank, place_after, has_ramps))
        return true;
    if (!has_ramps || in.start - out.end > fp_frames_in(series, longest_pause_seconds, 2))
        return add_edge(cuts, out.end, out, finder->contrast_before) &&
               add_edge(cuts, in.start, in, contrast_after);
    int64_t middle = finder->place_before < 0 ? 0 : (out.end + in.start) / 2;
    return add_edge(cuts, middle, (fp_range){out.start, in.end},
                    fmaxf(finder->contrast_before, contrast_after));
}

bool fp_find_fades(fp_fade_finder *finder, const fp_series *series, int64_t place, fp_cuts *cuts) {
    bool is_blank = fp_thumbnail_at(series, place)->is_blank;
    if (is_blank && !finder->is_in_run)
        start_run(finder, series, place);
    if (is_blank || !finder->is_in_run)
        return true;
    finder->is_in_run = false;
    return end_run(finder, series, place - 1, cuts);
}

bool fp_finish_fades(const fp_fade_finder *finder, const fp_series *series, int64_t frames,
                     fp_cuts *cuts) {
    fp_range out = finder->fade_out;
    if (!finder->is_in_run)
        return true;
    if (out.start == out.end || frames - out.end > fp_frames_in(series, longest_pause_seconds, 2))
        return add_edge(cuts, out.end, out, finder->contrast_before);
    return add_edge(cuts, frames, (fp_range){out.start, frames}, finder->contrast_before);
}

/* Three looks, by their places. */
typedef struct {
    int64_t before, middle, after;
} span;

static float square(float value) {
    return value * value;
}

/* How far a picture has gone from `a`, which is 0, to `b`, which is 1. */
static float share_of(const fp_thumbnail *picture, const fp_thumbnail *a, const fp_thumbnail *b) {
    int along = 0, whole = 1;
    for (int i = 0; i < FP_THUMB_SIZE; i++) {
        int16_t way = (int16_t)(b->pixels[i] - a->pixels[i]);
        along += (int16_t)(picture->pixels[i] - a->pixels[i]) * way;
        whole += way * way;
    }
    return (float)along / (float)whole;
}

static void mix(uint8_t *restrict mixed, const uint8_t *a, const uint8_t *b, float share) {
    enum { WHOLE = 256 };
    uint16_t of_b = (uint16_t)lrintf(share * WHOLE), of_a = (uint16_t)(WHOLE - of_b);
    for (int i = 0; i < FP_THUMB_SIZE; i++)
        mixed[i] = (uint8_t)((uint16_t)(a[i] * of_a + b[i] * of_b + WHOLE / 2) / WHOLE);
}

/* The sum of the squared differences between neighbouring pixels. */
static float detail_of(const fp_thumbnail *thumbnail, fp_bars bars) {
    uint8_t memory[FP_THUMB_LUMA];
    const uint8_t *luma = fp_luma_within(thumbnail, bars, memory);
    int sum = 0;
    for (int i = 0; i < FP_THUMB_LUMA - FP_THUMB_WIDTH; i++) {
        int16_t across = (int16_t)(luma[i + 1] - luma[i]);
        int16_t down = (int16_t)(luma[i + FP_THUMB_WIDTH] - luma[i]);
        sum += across * across + down * down;
    }
    return (float)sum;
}

/* How far the picture is from the mix, as a share of how far `a` is from `b`. */
static float error_of_mix(const fp_thumbnail *picture, const fp_thumbnail *a, const fp_thumbnail *b,
                          float share) {
    uint8_t mixed[FP_THUMB_SIZE];
    mix(mixed, a->pixels, b->pixels, share);
    return (float)fp_sum_of_differences(picture->pixels, mixed, FP_THUMB_SIZE) /
           (float)(fp_sum_of_differences(a->pixels, b->pixels, FP_THUMB_SIZE) + 1);
}

/* Slow motion is near the mean of its ends too. But it keeps the contrast and the detail that a mix
 * loses, and its ends are alike or have one palette. A title that fades in changes only part of the
 * picture. */
static bool is_mix(const fp_series *series, span s, double sensitivity) {
    const float most_contrast = 0.95f, most_detail = 0.8f, most_off_centre = 0.2f;
    const float most_error = 0.36f, least_changed_share = 0.36f, least_distance = 14;
    const float least_palette = 5;
    const fp_thumbnail *a = fp_thumbnail_at(series, s.before),
                       *b = fp_thumbnail_at(series, s.after);
    const fp_thumbnail *middle = fp_thumbnail_at(series, s.middle);
    if (square(middle->spread) > most_contrast * (square(a->spread) + square(b->spread)) / 2)
        return false;
    float share = share_of(middle, a, b);
    if (fabsf(share - 0.5f) > most_off_centre || error_of_mix(middle, a, b, share) > most_error)
        return false;
    fp_bars bars = fp_shared_bars(a, b);
    float detail_of_ends = (1 - share) * detail_of(a, bars) + share * detail_of(b, bars);
    if (detail_of(middle, bars) > most_detail * detail_of_ends)
        return false;
    if (fp_changed_share(a, b) * sensitivity < least_changed_share)
        return false;
    if (fp_palette_change(a, b) * sensitivity < least_palette)
        return false;
    float apart = (float)(least_distance / sensitivity);
    return fp_distance(a, b, apart) >= apart;
}

/* When the mix reaches a share, in frames, going outwards from the middle. */
static double crossing(const fp_series *series, span s, float wanted) {
    const fp_thumbnail *a = fp_thumbnail_at(series, s.before),
                       *b = fp_thumbnail_at(series, s.after);
    int64_t place = s.middle;
    float share = share_of(fp_thumbnail_at(series, place), a, b);
    int direction = share < wanted ? 1 : -1;
    for (; place + direction >= s.before && place + direction <= s.after; place += direction) {
        float next = share_of(fp_thumbnail_at(series, place + direction), a, b);
        if ((next < wanted) != (share < wanted)) {
            int64_t frames = fp_frame_at(series, place + direction) - fp_frame_at(series, place);
            return (double)fp_frame_at(series, place) +
                   (double)frames * (wanted - share) / (next - share);
        }
        share = next;
    }
    return (double)fp_frame_at(series, place);
}

/* Widens the span until it holds the whole ramp, whose ends are found from its straight middle. */
static fp_cut measure(const fp_series *series, span s, fp_range places) {
    enum { MOST_ROUNDS = 6 };
    double start = 0, end = 0;
    for (int round = 0; round < MOST_ROUNDS; round++) {
        double early = crossing(series, s, 0.25f), late = crossing(series, s, 0.75f);
        start = early - (late - early) / 2;
        end = late + (late - early) / 2;
        double margin = (end - start) / 4;
        span last = s;
        while (s.before > places.start && (double)fp_frame_at(series, s.before) > start - margin)
            s.before--;
        while (s.after < places.end - 1 && (double)fp_frame_at(series, s.after) < end + margin)
            s.after++;
        if (s.before == last.before && s.after == last.after)
            break;
    }
    fp_cut cut = {.blend = {.start = FP_MAX(llrint(start), fp_frame_at(series, places.start) + 1),
                            .end = FP_MIN(llrint(end) + 1, fp_frame_at(series, places.end - 1))}};
    cut.blend.end = FP_MAX(cut.blend.end, cut.blend.start);
    cut.frame = (cut.blend.start + cut.blend.end) / 2;
    return cut;
}

bool fp_find_dissolve(const fp_series *series, int64_t place, fp_range places, double sensitivity,
                      fp_cut *cut) {
    static const double half_seconds[] = {0.08, 0.14, 0.22, 0.34, 0.56, 0.9, 1.4};
    span tried = {0};
    for (size_t i = 0; i < FP_COUNT(half_seconds); i++) {
        int64_t half = fp_frames_in(series, half_seconds[i], 2);
        span s = {.before = fp_place_near(series, place, -half),
                  .middle = place,
                  .after = fp_place_near(series, place, half)};
        s.before = FP_MAX(s.before, places.start);
        s.after = FP_MIN(s.after, places.end - 1);
        if (s.before == place || s.after == place)
            return false;
        if (s.before == tried.before && s.after == tried.after)
            continue;
        tried = s;
        if (is_mix(series, s, sensitivity)) {
            *cut = measure(series, s, places);
            return true;
        }
    }
    return false;
}

static bool judge_cut(fp_detector *d, int64_t place) {
    fp_look *look = &d->series->looks[place % FP_KEPT_LOOKS];
    look->is_lit = fp_is_lit_by_flash(d->series, place);
    /* A step into or out of blank frames is the fade finder's. */
    if (!place || look->thumbnail.is_blank != fp_thumbnail_at(d->series, place - 1)->is_blank)
        return true;
    look->starts_shot = fp_is_hard_cut(d->series, place, d->sensitivity);
    fp_cut cut = {
        .frame = look->frame, .blend = {look->frame, look->frame}, .strength = look->step};
    return !look->starts_shot || fp_cuts_add(d->cuts, cut);
}

static bool may_be_mixed(const fp_look *look) {
    return !look->thumbnail.is_blank && !look->is_lit;
}

/* The places around one that lie between the same hard cuts, flashes and blank frames. */
static fp_range places_of_shot(const fp_detector *d, int64_t place) {
    fp_range places = {.start = FP_MAX(d->shot_start, d->series->count - FP_KEPT_LOOKS),
                       .end = place + 1};
    for (; places.end < d->next_for_cuts; places.end++) {
        const fp_look *look = fp_look_at(d->series, places.end);
        if (look->starts_shot || !may_be_mixed(look))
            break;
    }
    return places;
}

static bool judge_blends(fp_detector *d, int64_t place) {
    const fp_look *look = fp_look_at(d->series, place);
    if (!fp_find_fades(&d->fades, d->series, place, d->cuts))
        return false;
    if (!may_be_mixed(look) || look->frame < d->blend_end)
        d->shot_start = place + 1;
    else if (look->starts_shot)
        d->shot_start = place;
    fp_cut cut;
    if (place <= d->shot_start ||
        !fp_find_dissolve(d->series, place, places_of_shot(d, place), d->sensitivity, &cut))
        return true;
    d->blend_end = FP_MAX(cut.blend.end, look->frame + 1);
    d->shot_start = place + 1;
    return fp_cuts_add(d->cuts, cut);
}

static bool judge_until(fp_detector *d, int64_t end_for_cuts, int64_t end_for_blends) {
    while (d->next_for_cuts < end_for_cuts)
        if (!judge_cut(d, d->next_for_cuts++))
            return false;
    while (d->next_for_blends < end_for_blends)
        if (!judge_blends(d, d->next_for_blends++))
            return false;
    return true;
}

bool fp_detector_advance(fp_detector *detector) {
    int64_t count = detector->series->count;
    return judge_until(detector, count - FP_LOOKS_FOR_A_CUT, count - FP_LOOKS_AROUND);
}

static int compare_cuts(const void *left, const void *right) {
    const fp_cut *a = left, *b = right;
    if (a->blend.start != b->blend.start)
        return a->blend.start < b->blend.start ? -1 : 1;
    if (a->blend.end != b->blend.end)
        return a->blend.end < b->blend.end ? -1 : 1;
    return (a->strength < b->strength) - (a->strength > b->strength);
}

/* One transition may be found in several ways. It keeps the strongest one's frame. */
static void join_overlaps(fp_cuts *cuts) {
    size_t kept = 0;
    for (size_t i = 0; i < cuts->count; i++) {
        const fp_cut *cut = &cuts->at[i];
        fp_cut *last = kept ? &cuts->at[kept - 1] : NULL;
        if (!last || cut->blend.start > last->blend.end) {
            cuts->at[kept++] = *cut;
            continue;
        }
        last->blend.end = FP_MAX(last->blend.end, cut->blend.end);
        if (cut->strength > last->strength) {
            last->frame = cut->frame;
            last->strength = cut->strength;
        }
    }
    cuts->count = kept;
}

bool fp_detector_finish(fp_detector *detector, int64_t frames) {
    fp_cuts *cuts = detector->cuts;
    int64_t count = detector->series->count;
    if (!judge_until(detector, count, count) ||
        !fp_finish_fades(&detector->fades, detector->series, frames, cuts))
        return false;
    if (cuts->count)
        qsort(cuts->at, cuts->count, sizeof *cuts->at, compare_cuts);
    join_overlaps(cuts);
    return true;
}
