#include "lib/analysis/dissolves.h"

#include "lib/analysis/distance.h"
#include "lib/analysis/kernels.h"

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
