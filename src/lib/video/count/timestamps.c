#include "lib/video/count/timestamps.h"

/* In frames. */
enum {
    LONGEST_GLITCH = 256,    /* a longer run of bad times means that the clock has restarted */
    LONGEST_SQUEEZE = 2,     /* a patch of up to this many may be faster than the usual pace */
    LONGEST_FALSE_START = 2, /* so many at the start may be moved before a later, lower time */
    LONGEST_FALSE_END = 16,  /* so many bad times at the end are replaced, and not shifted */
    LONGEST_BURST = 8,       /* more repeats of one time mean that the clock is stuck */
};

/* The factor by which the tick is made finer. */
enum { FINER = 1000 };

int64_t fp_usual_step(const fp_ints *times) {
    fp_ints sorted = {0};
    if (!FP_TRY_RESERVE(&sorted, times->count))
        return -1;
    for (size_t i = 0; i < times->count; i++)
        if (fp_time_is_usable(times->at[i]))
            sorted.at[sorted.count++] = times->at[i];
    fp_ints_sort(&sorted);

    /* The steps overwrite the sorted times that have been read. */
    fp_ints steps = {.at = sorted.at};
    for (size_t i = 1; i < sorted.count; i++) {
        int64_t step = sorted.at[i] - sorted.at[i - 1];
        if (step)
            steps.at[steps.count++] = step;
    }
    fp_ints_sort(&steps);
    int64_t median = steps.count ? steps.at[(steps.count - 1) / 2] : 0;
    fp_ints_free(&sorted);
    return median;
}

typedef struct {
    fp_ints *times;
    int64_t period;
    int64_t shift; /* added to the remaining times, after the clock has restarted */
} repair;

/* New times for `count` frames from `first` on: start, start + step, and so on. */
typedef struct {
    size_t first, count;
    int64_t start, step;
} patch;

/* The shifted time of a frame that is not repaired yet; INT64_MIN if it has none. */
static int64_t time_ahead(const repair *r, size_t frame) {
    int64_t time = r->times->at[frame];
    return fp_time_is_usable(time) ? time + r->shift : INT64_MIN;
}

static patch patch_between(const repair *r, size_t first, size_t count, int64_t next_time) {
    int64_t before = r->times->at[first - 1];
    int64_t step = FP_MIN(r->period, (next_time - before) / (int64_t)(count + 1));
    return (patch){.first = first, .count = count, .start = before + step, .step = step};
}

/* Assumes that the times from `bad` on are too low or missing, and replaces them up to the next
 * good one. The patch is empty if no good one comes soon. */
static patch patch_later_frames(const repair *r, size_t bad) {
    int64_t before = r->times->at[bad - 1];
    for (size_t count = 1; count <= LONGEST_GLITCH; count++) {
        if (bad + count == r->times->count)
            return count <= LONGEST_FALSE_END ? patch_between(r, bad, count, 2 * FP_TIME_BOUND)
                                              : (patch){0};
        int64_t next_time = time_ahead(r, bad + count);
        if (fp_time_is_usable(next_time) && next_time > before)
            return patch_between(r, bad, count, next_time);
    }
    return (patch){0};
}

/* Assumes that the times just before `good` are too high, and replaces them. The patch is empty
 * if that would take too many. */
static patch patch_earlier_frames(const repair *r, size_t good) {
    int64_t time = time_ahead(r, good);
    for (size_t count = 1; count <= LONGEST_GLITCH && count < good; count++)
        if (r->times->at[good - count - 1] < time)
            return patch_between(r, good - count, count, time);
    if (good > LONGEST_FALSE_START)
        return (patch){0};
    return (patch){.count = good, .start = time - (int64_t)good * r->period, .step = r->period};
}

/* Rates a patch: higher is better, and 0 is unusable. One that keeps the usual pace wins, and
 * then the shorter. */
static size_t merit(const repair *r, patch p) {
    bool keeps_pace = p.step >= r->period - r->period / 4;
    if (!p.count || (!keeps_pace && p.count > LONGEST_SQUEEZE))
        return 0;
    return (keeps_pace ? 2 * LONGEST_GLITCH : LONGEST_GLITCH) - p.count;
}

/* Repairs the bad time at `frame` with the better patch. If neither works, the clock has
 * restarted. Returns the next frame to check. */
static size_t repair_at(repair *r, size_t frame) {
    int64_t *at = r->times->at;
    int64_t time = time_ahead(r, frame);
    patch best = patch_later_frames(r, frame);
    if (fp_time_is_usable(time)) {
        patch other = patch_earlier_frames(r, frame);
        if (merit(r, other) > merit(r, best))
            best = other;
        if (!merit(r, best))
            best.count = 0;
    }
    if (!best.count) {
        int64_t next = at[frame - 1] + r->period;
        if (fp_time_is_usable(time))
            r->shift = next - at[frame];
        at[frame] = next;
        return frame + 1;
    }
    for (size_t i = 0; i < best.count; i++)
        at[best.first + i] = best.start + (int64_t)i * best.step;
    return best.first + best.count;
}

void fp_repair_order(fp_ints *times, int64_t period) {
    repair r = {.times = times, .period = period};
    if (!fp_time_is_usable(times->at[0]))
        times->at[0] = 0;
    for (size_t frame = 1; frame < times->count;) {
        int64_t time = time_ahead(&r, frame);
        if (fp_time_is_usable(time) && time >= times->at[frame - 1])
            times->at[frame++] = time;
        else
            frame = repair_at(&r, frame);
    }
}

/* Returns whether there were enough ticks to give each frame its own time. */
static bool spread_repeats(fp_ints *times, int64_t period) {
    int64_t *at = times->at;
    bool had_room = true;
    for (size_t first = 0, end; first < times->count; first = end) {
        for (end = first + 1; end < times->count && at[end] == at[first];)
            end++;
        int64_t repeats = (int64_t)(end - first - 1);
        if (!repeats)
            continue;
        int64_t step = period;
        if (end < times->count) {
            /* A short burst of repeats stays within one period of its stated time. */
            step /= repeats <= LONGEST_BURST ? repeats : 1;
            step = FP_MIN(step, (at[end] - at[first]) / (repeats + 1));
        }
        for (size_t i = first + 1; i < end; i++)
            at[i] = at[i - 1] + step;
        had_room &= step > 0;
    }
    return had_room;
}

void fp_repair_repeats(fp_timeline *timeline, int64_t period) {
    fp_ints *times = &timeline->times;
    if (spread_repeats(times, period))
        return;
    if (times->at[0] < -FP_TIME_BOUND / FINER ||
        times->at[times->count - 1] > FP_TIME_BOUND / FINER)
        return;
    for (size_t i = 0; i < times->count; i++)
        times->at[i] *= FINER;
    timeline->tick.den *= FINER;
    spread_repeats(times, FP_MIN(period * FINER, INT32_MAX));
}
