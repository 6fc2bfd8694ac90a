#include "lib/analysis/cuts.h"

#include <stdlib.h>

#include "lib/analysis/pixels.h"
#include "lib/analysis/slides.h"
#include "lib/analysis/thumbnail.h"

/* An entry is judged once this many later ones have arrived, or the video has ended. A transition
 * is judged in the middle of the history, which then reaches equally far to both sides. */
enum { HARD_CUT_LOOKAHEAD = 24, TRANSITION_LOOKAHEAD = FP_HISTORY_SIZE / 2 - 1 };

/* A video with a higher frame rate may only be repeating the frames of a film at this rate. */
enum { FILM_RATE = 24 };

static bool add_cut(fp_cuts *cuts, fp_cut cut) {
    if (!FP_TRY_RESERVE(cuts, 1))
        return false;
    cuts->at[cuts->count++] = cut;
    return true;
}

/* The positions within `frames` of an entry, but no further than the lookahead. */
static fp_range positions_within(const fp_history *history, int64_t position, int64_t frames) {
    int64_t first = fp_position_near(history, position, -frames);
    int64_t last = fp_position_near(history, position, frames);
    return (fp_range){.start = FP_MAX(first, position - HARD_CUT_LOOKAHEAD),
                      .end = FP_MIN(last, position + HARD_CUT_LOOKAHEAD) + 1};
}

/* Held pictures: animation often shows each drawing for two or three frames -------------------- */

/* Only every second or third step then changes anything, so a change would stand out among its
 * neighbours. Wherever the detector counts frames to get enough pictures, it multiplies by the
 * hold, and so judges such a video as it would the same pictures at their own rate. */

static const double shortest_hold_seconds = 1.0 / 16, longest_hold_seconds = 1.0 / 8;
/* A new picture differs by at least least_change, and repeat_ratio times as much as a repeat. */
static const float least_change = 2, repeat_ratio = 10;

/* The nearest position on one side whose step is far larger than `difference`, or -1. */
static int64_t find_change(const fp_history *history, int64_t position, int direction,
                           fp_range positions) {
    float least = fmaxf(repeat_ratio * fp_entry_at(history, position)->difference, least_change);
    for (position += direction; position >= positions.start && position < positions.end;
         position += direction)
        if (fp_entry_at(history, position)->difference >= least)
            return position;
    return -1;
}

/* If the entry repeats a picture that is shown briefly between two others: for how many frames,
 * at most. Otherwise 0. */
static int64_t hold_of_repeat(const fp_history *history, int64_t position, fp_range positions) {
    int64_t first = find_change(history, position, -1, positions);
    int64_t next = first < 0 ? -1 : find_change(history, position, 1, positions);
    if (next < 0)
        return 0;
    int64_t longest = fp_frames_in(history, longest_hold_seconds, 3);
    /* Frames may have been skipped at both ends. */
    int64_t least_frames = fp_frame_at(history, next - 1) - fp_frame_at(history, first) + 1;
    int64_t most_frames = fp_frame_at(history, next) - fp_frame_at(history, first - 1) - 1;
    if (least_frames > longest + 1 || (double)least_frames < shortest_hold_seconds * history->fps)
        return 0;
    return FP_MIN(most_frames, longest);
}

/* Whether both the entry's frame and the one before it are new pictures. */
static bool changes_twice(const fp_history *history, int64_t position) {
    if (position < 2 || fp_frame_at(history, position) - fp_frame_at(history, position - 2) > 2)
        return false;
    float last = fp_entry_at(history, position - 1)->difference;
    float now = fp_entry_at(history, position)->difference;
    return fminf(last, now) >= fmaxf(fmaxf(last, now) / repeat_ratio, least_change);
}

/* Repeats must be the rule, since a change of frame rate leaves some in ordinary footage. */
static int hold_near(const fp_history *history, int64_t position) {
    const double near_seconds = 0.5;
    fp_range positions =
        positions_within(history, position, fp_frames_in(history, near_seconds, 1));
    positions.start = FP_MAX(positions.start, 1);
    int64_t hold = 1, repeats = 0, unheld = 0;
    for (int64_t other = positions.start; other < positions.end; other++) {
        int64_t of_other = hold_of_repeat(history, other, positions);
        hold = FP_MAX(hold, of_other);
        repeats += of_other > 0;
        unheld += changes_twice(history, other);
    }
    return repeats > FP_MAX(unheld, 1) ? (int)hold : 1;
}

/* Hard cuts and jump cuts: a step that stands out among its neighbours, and is no flash -------- */

static const double neighbour_seconds = 0.12, flash_seconds = 0.16;
enum { LEAST_NEIGHBOURS = 3 };

/* The change from one entry to the next. Each ratio compares it with the usual change nearby. */
typedef struct {
    float step, step_ratio;           /* by fp_distance */
    float histogram, histogram_ratio; /* by fp_histogram_distance */
    float changed_share;              /* by fp_changed_share */
} peak;

/* The positions within `seconds` of an entry, and at least those of a few pictures. */
static fp_range positions_around(const fp_history *history, int64_t position, double seconds) {
    int64_t least = (int64_t)LEAST_NEIGHBOURS * fp_entry_at(history, position)->hold;
    return positions_within(history, position, fp_frames_in(history, seconds, least));
}

/* The least number of new pictures that a step spans, allowing for skipped and repeated frames. */
static float changes_into(const fp_history *history, int64_t position, int hold) {
    double frames = (double)(fp_frame_at(history, position) - fp_frame_at(history, position - 1));
    return (float)fmax(frames * fmin(FILM_RATE / history->fps, 1.0 / hold), 1);
}

/* Of held pictures only the next ones count, so that two cuts in quick succession are both found.
 */
static bool is_highest(const fp_history *history, int64_t position) {
    int64_t least = FP_MAX(LEAST_NEIGHBOURS, fp_entry_at(history, position)->hold + 1);
    fp_range around =
        positions_within(history, position, fp_frames_in(history, neighbour_seconds, least));
    for (int64_t other = FP_MAX(around.start, 1); other < around.end; other++)
        if (fp_entry_at(history, other)->step > fp_entry_at(history, position)->step)
            return false;
    return true;
}

static bool is_lone_step(const fp_history *history, int64_t position, int hold) {
    const float least_ratio = 4;
    fp_range around = positions_within(history, position, hold + 1);
    for (int64_t other = FP_MAX(around.start, 1); other < around.end; other++)
        if (other != position &&
            fp_entry_at(history, other)->step * least_ratio > fp_entry_at(history, position)->step)
            return false;
    return true;
}

/* The usual change is the second highest nearby. The highest may belong to the same cut, if that
 * has one blended frame. Held pictures make the neighbourhood long enough to have other cuts, so
 * there a step that dwarfs the ones beside it does not count. */
static float usual_change(const fp_history *history, int64_t position, fp_range around,
                          float (*change_into)(const fp_history *, int64_t position, int hold)) {
    int hold = fp_entry_at(history, position)->hold;
    const float noise = 0.5f;
    float highest = noise, second = noise;
    for (int64_t other = FP_MAX(around.start, 1); other < around.end; other++) {
        float change = 0;
        if (other != position && (hold == 1 || !is_lone_step(history, other, hold)))
            change = change_into(history, other, hold);
        second = fmaxf(second, fminf(highest, change));
        highest = fmaxf(highest, change);
    }
    return second;
}

static float step_into(const fp_history *history, int64_t position, int hold) {
    float step = fp_entry_at(history, position)->step;
    if (fp_entry_at(history, position)->is_step_rough)
        step = fp_distance(fp_thumbnail_at(history, position - 1),
                           fp_thumbnail_at(history, position), 0);
    return step / sqrtf(changes_into(history, position, hold));
}

static float histogram_step_into(const fp_history *history, int64_t position, int hold) {
    return fp_histogram_distance(fp_thumbnail_at(history, position - 1),
                                 fp_thumbnail_at(history, position)) /
           changes_into(history, position, hold);
}

/* A peak is a cut if it reaches all the thresholds of any one of these. */
static const peak least_peaks[] = {
    /* Two very different pictures, even if they have the same colours or differ only in a title. */
    {.step = 14, .step_ratio = 4},
    /* An ordinary cut. A jerky pan moves pixels too, but does not change the histogram. */
    {.step = 8.5f, .step_ratio = 2.2f, .histogram_ratio = 1.5f, .changed_share = 0.15f},
    /* A small jump in a quiet shot. */
    {.step = 5, .step_ratio = 2.8f, .histogram = 6, .histogram_ratio = 8, .changed_share = 0.17f},
    /* A cut in fast motion, where every step is large. */
    {.step = 11, .step_ratio = 1.5f, .histogram = 12, .histogram_ratio = 6, .changed_share = 0.3f},
};

static bool reaches(peak found, peak least, float sensitivity) {
    if (found.step * sensitivity < least.step || found.histogram * sensitivity < least.histogram)
        return false;
    if ((found.step_ratio - 1) * sensitivity < least.step_ratio - 1)
        return false;
    if (least.histogram_ratio && found.histogram_ratio * sensitivity < least.histogram_ratio)
        return false;
    return found.changed_share * sensitivity >= least.changed_share;
}

static bool stands_out(peak found, double sensitivity) {
    for (size_t i = 0; i < FP_COUNT(least_peaks); i++)
        if (reaches(found, least_peaks[i], (float)sensitivity))
            return true;
    return false;
}

/* True if two pictures, one on each side of a peak, are similar, so that the change did not last.
 * If the peak was a large change of light, more motion is allowed between them. */
static bool is_undone(const fp_thumbnail *before, const fp_thumbnail *after, peak found) {
    const float most_share = 0.5f, histogram_noise = 2;
    const float least_light = 50, share_of_light = 0.3f, alike_despite_motion = 16;
    float histogram = fp_histogram_distance(before, after);
    if (histogram > most_share * found.histogram + histogram_noise)
        return false;
    float alike = most_share * found.step;
    if (found.histogram > least_light && histogram < share_of_light * found.histogram)
        alike = fmaxf(alike, alike_despite_motion);
    return fp_distance(before, after, alike) < alike;
}

/* True if the peak is the start of a flash, after which the old picture returns, or the end of one,
 * before which the new picture was already there. */
static bool is_flash(const fp_history *history, int64_t position, peak found) {
    fp_range around = positions_around(history, position, flash_seconds);
    for (int64_t later = position + 1; later < around.end; later++)
        if (is_undone(fp_thumbnail_at(history, position - 1), fp_thumbnail_at(history, later),
                      found))
            return true;
    for (int64_t earlier = position - 2; earlier >= around.start; earlier--)
        if (is_undone(fp_thumbnail_at(history, earlier), fp_thumbnail_at(history, position), found))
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
    float least_histogram = INFINITY;
    for (size_t i = 0; i < FP_COUNT(least_peaks); i++)
        if (step * sensitivity >= least_peaks[i].step)
            least_histogram = fminf(least_histogram, least_peaks[i].histogram);
    if (least_histogram == INFINITY)
        return false;
    return !least_histogram || fp_histogram_distance(a, b) * sensitivity >= least_histogram;
}

/* True if the entry is the first of a shot. */
static bool is_hard_cut(const fp_history *history, int64_t position, double sensitivity) {
    /* The measures are taken from the cheapest to the dearest, and each may rule the cut out. One
     * that has not been taken yet is infinite, and so passes every threshold. */
    peak found = {.step = fp_entry_at(history, position)->step,
                  .step_ratio = INFINITY,
                  .histogram = INFINITY,
                  .histogram_ratio = INFINITY,
                  .changed_share = INFINITY};
    if (!position || !stands_out(found, sensitivity))
        return false;
    if (!is_highest(history, position))
        return false;
    fp_range around = positions_around(history, position, neighbour_seconds);
    found.step_ratio = found.step / usual_change(history, position, around, step_into);
    if (!stands_out(found, sensitivity))
        return false;
    const fp_thumbnail *a = fp_thumbnail_at(history, position - 1),
                       *b = fp_thumbnail_at(history, position);
    found.histogram = fp_histogram_distance(a, b);
    found.changed_share = fp_changed_share(a, b);
    if (!stands_out(found, sensitivity))
        return false;
    found.histogram_ratio =
        found.histogram / usual_change(history, position, around, histogram_step_into);
    return stands_out(found, sensitivity) && !is_flash(history, position, found);
}

/* True if the entry is much brighter than those shortly before and after it. */
static bool is_lit_by_flash(const fp_history *history, int64_t position) {
    const float least_light = 12;
    fp_range around = positions_around(history, position, flash_seconds);
    float before = fp_thumbnail_at(history, around.start)->mean;
    float after = fp_thumbnail_at(history, around.end - 1)->mean;
    return fp_thumbnail_at(history, position)->mean > fmaxf(before, after) + least_light;
}

/* Fades: a run of blank frames, and the ramps that lead into it and out of it ------------------ */

/* A run of blank frames that is longer than this is a shot of its own. */
static const double longest_pause_seconds = 0.9;
static const double longest_flash_seconds = 0.5, longest_repeat_seconds = 0.07;
/* A scene that is nearly blank all along has no fades. */
static const float least_contrast = 10;
static const float fade_strength = 1000;

/* True if, between `from` and `to`, the picture moves further from the blank one at a pace like its
 * pace so far. */
static bool ramp_continues(const fp_history *history, const fp_history_entry *blank,
                           const fp_history_entry *from, const fp_history_entry *to) {
    const float least_share_of_pace = 0.3f;
    float level = fp_luma_difference(&blank->thumbnail, &from->thumbnail);
    float gain = fp_luma_difference(&blank->thumbnail, &to->thumbnail) - level;
    int64_t film_frame = fp_frames_in(history, 1.0 / FILM_RATE, 1);
    float pace = level / (float)(llabs(from->frame - blank->frame) - 1 + film_frame);
    return to != from && gain > least_share_of_pace * pace * (float)llabs(to->frame - from->frame);
}

/* Walks away from a blank entry, and returns the position of the first entry that is not faded. */
static int64_t end_of_ramp(const fp_history *history, int64_t blank, int direction) {
    const fp_history_entry *origin = fp_entry_at(history, blank);
    int64_t position = blank + direction;
    for (;;) {
        const fp_history_entry *entry = fp_entry_at(history, position);
        int64_t next = fp_position_near(history, position, direction);
        /* Repeated frames do not end the ramp, so try a little further on. */
        if (!ramp_continues(history, origin, entry, fp_entry_at(history, next)))
            next = fp_position_near(history, position,
                                    direction * fp_frames_in(history, longest_repeat_seconds, 1));
        if (!ramp_continues(history, origin, entry, fp_entry_at(history, next)))
            return position;
        position = next;
    }
}

static void start_run(fp_fade_finder *finder, const fp_history *history, int64_t position) {
    int64_t first = position ? fp_frame_at(history, position) : 0;
    *finder =
        (fp_fade_finder){.is_in_run = true, .fade_out = {first, first}, .position_before = -1};
    if (!position)
        return;
    finder->position_before = end_of_ramp(history, position, -1);
    finder->fade_out.start = fp_frame_at(history, finder->position_before) + 1;
    finder->contrast_before = fp_luma_difference(fp_thumbnail_at(history, finder->position_before),
                                                 fp_thumbnail_at(history, position));
}

static bool add_fade(fp_cuts *cuts, int64_t frame, fp_range transition, float contrast) {
    return contrast < least_contrast ||
           add_cut(cuts,
                   (fp_cut){.frame = frame, .transition = transition, .strength = fade_strength});
}

/* True if the same picture is back at once, after white frames or black ones with no ramps. */
static bool is_blank_flash(const fp_fade_finder *finder, const fp_history *history,
                           int64_t last_blank, int64_t position_after, bool has_ramps) {
    const float alike = 16;
    int64_t frames = fp_frame_at(history, position_after) - finder->fade_out.start;
    if (!fp_history_has(history, finder->position_before) ||
        frames > fp_frames_in(history, longest_flash_seconds, 3))
        return false;
    if (has_ramps && fp_thumbnail_at(history, last_blank)->mean < FP_BRIGHTEST_BLACK)
        return false;
    const fp_thumbnail *before = fp_thumbnail_at(history, finder->position_before);
    return fp_distance(before, fp_thumbnail_at(history, position_after), alike) < alike;
}

static bool end_run(const fp_fade_finder *finder, const fp_history *history, int64_t last_blank,
                    fp_cuts *cuts) {
    int64_t position_after = end_of_ramp(history, last_blank, 1);
    float contrast_after = fp_luma_difference(fp_thumbnail_at(history, position_after),
                                              fp_thumbnail_at(history, last_blank));
    fp_range out = finder->fade_out;
    fp_range in = {fp_frame_at(history, last_blank) + 1, fp_frame_at(history, position_after)};
    bool has_ramps = out.end > out.start || in.end > in.start;
    if (is_blank_flash(finder, history, last_blank, position_after, has_ramps))
        return true;
    if (!has_ramps || in.start - out.end > fp_frames_in(history, longest_pause_seconds, 2))
        return add_fade(cuts, out.end, out, finder->contrast_before) &&
               add_fade(cuts, in.start, in, contrast_after);
    int64_t middle = finder->position_before < 0 ? 0 : (out.end + in.start) / 2;
    return add_fade(cuts, middle, (fp_range){out.start, in.end},
                    fmaxf(finder->contrast_before, contrast_after));
}

/* Takes each position in turn. Where a run of blank frames ends, adds its cuts. */
static bool find_fades(fp_fade_finder *finder, const fp_history *history, int64_t position,
                       fp_cuts *cuts) {
    bool is_blank = fp_thumbnail_at(history, position)->is_blank;
    if (is_blank && !finder->is_in_run)
        start_run(finder, history, position);
    if (is_blank || !finder->is_in_run)
        return true;
    finder->is_in_run = false;
    return end_run(finder, history, position - 1, cuts);
}

/* Adds the cut of a video that ends in blank frames. */
static bool finish_fades(const fp_fade_finder *finder, const fp_history *history, int64_t frames,
                         fp_cuts *cuts) {
    fp_range out = finder->fade_out;
    if (!finder->is_in_run)
        return true;
    if (out.start == out.end || frames - out.end > fp_frames_in(history, longest_pause_seconds, 2))
        return add_fade(cuts, out.end, out, finder->contrast_before);
    return add_fade(cuts, frames, (fp_range){out.start, frames}, finder->contrast_before);
}

/* Dissolves: frames that are a mix of two different pictures, before and after them ------------ */

/* The positions of three entries. */
typedef struct {
    int64_t before, middle, after;
} span;

static float square(float value) {
    return value * value;
}

/* The share of `b` in the mix of `a` and `b` that is nearest to the picture, from 0 to 1. */
static float share_of(const fp_thumbnail *picture, const fp_thumbnail *a, const fp_thumbnail *b) {
    int projection = 0, whole = 1;
    for (int i = 0; i < FP_THUMB_SIZE; i++) {
        int16_t change = (int16_t)(b->pixels[i] - a->pixels[i]);
        projection += (int16_t)(picture->pixels[i] - a->pixels[i]) * change;
        whole += change * change;
    }
    return (float)projection / (float)whole;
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

/* True if the middle picture is a mix of the two ends. During slow motion it is close to their mean
 * too. But then it keeps the contrast and detail that a mix loses, and the ends are similar or have
 * the same histogram. A title that fades in is a mix, but changes only part of the picture. */
static bool is_mix(const fp_history *history, span s, double sensitivity) {
    const float most_contrast = 0.95f, most_detail = 0.8f, most_off_centre = 0.2f;
    const float most_error = 0.36f, least_changed_share = 0.36f, least_distance = 14;
    const float least_histogram = 5;
    const fp_thumbnail *a = fp_thumbnail_at(history, s.before),
                       *b = fp_thumbnail_at(history, s.after);
    const fp_thumbnail *middle = fp_thumbnail_at(history, s.middle);
    if (square(middle->deviation) >
        most_contrast * (square(a->deviation) + square(b->deviation)) / 2)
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
    if (fp_histogram_distance(a, b) * sensitivity < least_histogram)
        return false;
    float apart = (float)(least_distance / sensitivity);
    return fp_distance(a, b, apart) >= apart;
}

/* The fractional frame number at which the mix reaches a share, searching out from the middle. */
static double crossing(const fp_history *history, span s, float wanted) {
    const fp_thumbnail *a = fp_thumbnail_at(history, s.before),
                       *b = fp_thumbnail_at(history, s.after);
    int64_t position = s.middle;
    float share = share_of(fp_thumbnail_at(history, position), a, b);
    int direction = share < wanted ? 1 : -1;
    for (; position + direction >= s.before && position + direction <= s.after;
         position += direction) {
        float next = share_of(fp_thumbnail_at(history, position + direction), a, b);
        if ((next < wanted) != (share < wanted)) {
            int64_t frames =
                fp_frame_at(history, position + direction) - fp_frame_at(history, position);
            return (double)fp_frame_at(history, position) +
                   (double)frames * (wanted - share) / (next - share);
        }
        share = next;
    }
    return (double)fp_frame_at(history, position);
}

/* Finds a dissolve's ends by extrapolating from where the mix is at a quarter and at three
 * quarters. The span is widened until it holds the whole dissolve. */
static fp_cut measure_dissolve(const fp_history *history, span s, fp_range positions) {
    enum { MOST_ROUNDS = 6 };
    double start = 0, end = 0;
    for (int round = 0; round < MOST_ROUNDS; round++) {
        double early = crossing(history, s, 0.25f), late = crossing(history, s, 0.75f);
        start = early - (late - early) / 2;
        end = late + (late - early) / 2;
        double margin = (end - start) / 4;
        span last = s;
        while (s.before > positions.start &&
               (double)fp_frame_at(history, s.before) > start - margin)
            s.before--;
        while (s.after < positions.end - 1 && (double)fp_frame_at(history, s.after) < end + margin)
            s.after++;
        if (s.before == last.before && s.after == last.after)
            break;
    }
    fp_cut cut = {
        .transition = {.start = FP_MAX(llrint(start), fp_frame_at(history, positions.start) + 1),
                       .end = FP_MIN(llrint(end) + 1, fp_frame_at(history, positions.end - 1))}};
    cut.transition.end = FP_MAX(cut.transition.end, cut.transition.start);
    cut.frame = (cut.transition.start + cut.transition.end) / 2;
    return cut;
}

/* True if the entry is well inside a dissolve, which is then put in *cut. Only the entries at
 * `positions` are used, and their hard cuts must already be known. */
static bool find_dissolve(const fp_history *history, int64_t position, fp_range positions,
                          double sensitivity, fp_cut *cut) {
    static const double half_seconds[] = {0.08, 0.14, 0.22, 0.34, 0.56, 0.9, 1.4};
    int64_t least_half = 2 * (int64_t)fp_entry_at(history, position)->hold;
    span tried = {0};
    for (size_t i = 0; i < FP_COUNT(half_seconds); i++) {
        int64_t half = fp_frames_in(history, half_seconds[i], least_half);
        span s = {.before = fp_position_near(history, position, -half),
                  .middle = position,
                  .after = fp_position_near(history, position, half)};
        s.before = FP_MAX(s.before, positions.start);
        s.after = FP_MIN(s.after, positions.end - 1);
        if (s.before == position || s.after == position)
            return false;
        if (s.before == tried.before && s.after == tried.after)
            continue;
        tried = s;
        if (is_mix(history, s, sensitivity)) {
            *cut = measure_dissolve(history, s, positions);
            return true;
        }
    }
    return false;
}

/* The detector --------------------------------------------------------------------------------- */

static bool judge_cut(fp_cut_detector *d, int64_t position) {
    fp_history_entry *entry = &d->history->entries[position % FP_HISTORY_SIZE];
    entry->hold = hold_near(d->history, position);
    entry->is_lit = is_lit_by_flash(d->history, position);
    if (!position)
        return true;
    /* A step into or out of blank frames is left to find_fades. */
    bool is_fade = entry->thumbnail.is_blank != fp_thumbnail_at(d->history, position - 1)->is_blank;
    entry->starts_shot = (!is_fade && is_hard_cut(d->history, position, d->sensitivity)) ||
                         fp_is_slide_change(d->history, position, d->sensitivity);
    fp_cut cut = {
        .frame = entry->frame, .transition = {entry->frame, entry->frame}, .strength = entry->step};
    return !entry->starts_shot || add_cut(d->cuts, cut);
}

static bool may_be_mixed(const fp_history_entry *entry) {
    return !entry->thumbnail.is_blank && !entry->is_lit;
}

/* The positions around an entry, up to the nearest hard cut, flash or blank frame on each side. */
static fp_range positions_of_shot(const fp_cut_detector *d, int64_t position) {
    fp_range positions = {.start = FP_MAX(d->shot_start, d->history->count - FP_HISTORY_SIZE),
                          .end = position + 1};
    for (; positions.end < d->next_for_cuts; positions.end++) {
        const fp_history_entry *entry = fp_entry_at(d->history, positions.end);
        if (entry->starts_shot || !may_be_mixed(entry))
            break;
    }
    return positions;
}

static bool judge_transitions(fp_cut_detector *d, int64_t position) {
    const fp_history_entry *entry = fp_entry_at(d->history, position);
    if (!find_fades(&d->fades, d->history, position, d->cuts))
        return false;
    if (!may_be_mixed(entry) || entry->frame < d->dissolve_end)
        d->shot_start = position + 1;
    else if (entry->starts_shot)
        d->shot_start = position;
    fp_cut cut;
    if (position <= d->shot_start)
        return true;
    if (!find_dissolve(d->history, position, positions_of_shot(d, position), d->sensitivity, &cut))
        return true;
    d->dissolve_end = FP_MAX(cut.transition.end, entry->frame + 1);
    d->shot_start = position + 1;
    return add_cut(d->cuts, cut);
}

static bool judge_until(fp_cut_detector *d, int64_t end_for_cuts, int64_t end_for_transitions) {
    while (d->next_for_cuts < end_for_cuts)
        if (!judge_cut(d, d->next_for_cuts++))
            return false;
    while (d->next_for_transitions < end_for_transitions)
        if (!judge_transitions(d, d->next_for_transitions++))
            return false;
    return true;
}

bool fp_cut_detector_advance(fp_cut_detector *detector) {
    int64_t count = detector->history->count;
    return judge_until(detector, count - HARD_CUT_LOOKAHEAD, count - TRANSITION_LOOKAHEAD);
}

static int compare_cuts(const void *left, const void *right) {
    const fp_cut *a = left, *b = right;
    if (a->transition.start != b->transition.start)
        return a->transition.start < b->transition.start ? -1 : 1;
    if (a->transition.end != b->transition.end)
        return a->transition.end < b->transition.end ? -1 : 1;
    return (a->strength < b->strength) - (a->strength > b->strength);
}

/* One transition may be found several times. The joined cut has the strongest one's frame. */
static void join_overlaps(fp_cuts *cuts) {
    size_t kept = 0;
    for (size_t i = 0; i < cuts->count; i++) {
        const fp_cut *cut = &cuts->at[i];
        fp_cut *last = kept ? &cuts->at[kept - 1] : NULL;
        if (!last || cut->transition.start > last->transition.end) {
            cuts->at[kept++] = *cut;
            continue;
        }
        last->transition.end = FP_MAX(last->transition.end, cut->transition.end);
        if (cut->strength > last->strength) {
            last->frame = cut->frame;
            last->strength = cut->strength;
        }
    }
    cuts->count = kept;
}

bool fp_cut_detector_finish(fp_cut_detector *detector, int64_t frames) {
    fp_cuts *cuts = detector->cuts;
    int64_t count = detector->history->count;
    if (!judge_until(detector, count, count))
        return false;
    if (!finish_fades(&detector->fades, detector->history, frames, cuts))
        return false;
    if (cuts->count)
        qsort(cuts->at, cuts->count, sizeof *cuts->at, compare_cuts);
    join_overlaps(cuts);
    return true;
}
