#include "lib/analysis/slides.h"

enum {
    /* Differences between two pixels' luma. */
    MOST_SHADING = 2,
    MOST_NOISE = 4,
    LEAST_CHANGE = 8,
    /* Numbers of a thumbnail's pixels. */
    MOST_MOVING = FP_THUMB_LUMA / 8, /* a pointer, or a speaker in a corner */
    LEAST_CHANGED = FP_THUMB_LUMA / 50,
    LEAST_BACKGROUND = FP_THUMB_LUMA * 3 / 5,
};

/* The luma on each side of a step, and that of two pictures further out. */
typedef struct {
    const uint8_t *earlier, *before, *after, *later;
} step;

static inline uint8_t apart(uint8_t a, uint8_t b) {
    return (uint8_t)(FP_MAX(a, b) - FP_MIN(a, b));
}

/* `b` may be `a + 1`, to compare neighbours: a thumbnail's chroma follows its luma. */
static int count_apart(const uint8_t *a, const uint8_t *b, uint8_t most) {
    uint16_t count = 0;
    for (int i = 0; i < FP_THUMB_LUMA; i++)
        count = (uint16_t)(count + (apart(a[i], b[i]) > most));
    return count;
}

static int count_moving(step s) {
    int before = count_apart(s.earlier, s.before, LEAST_CHANGE);
    int after = before > MOST_MOVING ? 0 : count_apart(s.after, s.later, LEAST_CHANGE);
    return FP_MAX(before, after);
}

/* A photograph has none. When it is nudged, its detail changes as much as a slide's. */
static bool has_plain_background(const uint8_t *luma) {
    return FP_THUMB_LUMA - count_apart(luma, luma + 1, MOST_SHADING) >= LEAST_BACKGROUND;
}

/* Whether the pixel changes at the step, and only there. It has no branches, to be vectorised. */
static inline int changes_once(step s, int i) {
    int changes = apart(s.before[i], s.after[i]) > LEAST_CHANGE;
    int was_still = apart(s.earlier[i], s.before[i]) <= MOST_NOISE;
    int stays_still = apart(s.after[i], s.later[i]) <= MOST_NOISE;
    return changes & was_still & stays_still;
}

static int count_changed(step s) {
    uint16_t count = 0;
    for (int i = 0; i < FP_THUMB_LUMA; i++)
        count = (uint16_t)(count + changes_once(s, i));
    return count;
}

/* It must change more than the motion around it does, or a moving shape's edges would count. */
static bool stands_out(step s, double sensitivity) {
    int moving = count_moving(s);
    if (moving > MOST_MOVING)
        return false;
    int changed = count_changed(s);
    return changed > moving + moving / 4 && changed * sensitivity >= LEAST_CHANGED;
}

/* In a running counter, the last digit changes together with the others, and never rests. */
static bool is_mostly_lasting(step s) {
    const double least_share = 0.78;
    return count_changed(s) >= least_share * count_apart(s.before, s.after, LEAST_CHANGE);
}

/* The share of the detail in one of the step's pictures that the step changes. */
static double share_of_detail(step s, const uint8_t *luma) {
    int detailed = 1, changed = 0;
    for (int i = 0; i < FP_THUMB_LUMA; i++) {
        int has_detail = apart(luma[i], luma[i + 1]) > LEAST_CHANGE;
        detailed += has_detail;
        changed += has_detail & changes_once(s, i);
    }
    return (double)changed / detailed;
}

/* Much of the old detail must go, which a new line of text does not bring about, and much of the
 * new detail must be new, which a subtitle over a picture is not. */
static bool replaces_detail(step s, double sensitivity) {
    const double least_share = 0.2;
    return fmin(share_of_detail(s, s.before), share_of_detail(s, s.after)) * sensitivity >=
           least_share;
}

bool fp_may_hide_slide_change(const fp_thumbnail *earlier, const fp_thumbnail *a,
                              const fp_thumbnail *b, double sensitivity) {
    step s = {
        .earlier = earlier->pixels, .before = a->pixels, .after = b->pixels, .later = b->pixels};
    return stands_out(s, sensitivity) && has_plain_background(s.before) &&
           replaces_detail(s, sensitivity);
}

static const uint8_t *luma_near(const fp_history *history, int64_t position, int64_t frames) {
    return fp_thumbnail_at(history, fp_position_near(history, position, frames))->pixels;
}

bool fp_is_slide_change(const fp_history *history, int64_t position, double sensitivity) {
    const fp_thumbnail *a = fp_thumbnail_at(history, position - 1);
    const fp_thumbnail *b = fp_thumbnail_at(history, position);
    int64_t frames = fp_frames_in(history, FP_STILL_SECONDS, 2);
    step s = {.earlier = luma_near(history, position - 1, -frames),
              .before = a->pixels,
              .after = b->pixels,
              .later = luma_near(history, position, frames)};
    if (!stands_out(s, sensitivity) || !is_mostly_lasting(s) || !replaces_detail(s, sensitivity))
        return false;
    if (!has_plain_background(s.before) || !has_plain_background(s.after))
        return false;

    uint8_t in_same_light[FP_THUMB_LUMA];
    fp_match_light(a, b, in_same_light);
    s.earlier = s.before = in_same_light;
    return count_changed(s) * sensitivity >= LEAST_CHANGED;
}
