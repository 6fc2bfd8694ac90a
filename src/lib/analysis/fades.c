#include "lib/analysis/fades.h"

#include "lib/analysis/distance.h"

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
static bool is_flash(const fp_fade_finder *finder, const fp_series *series, int64_t last_blank,
                     int64_t place_after, bool has_ramps) {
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
    if (is_flash(finder, series, last_blank, place_after, has_ramps))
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
