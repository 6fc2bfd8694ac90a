#include "lib/util/timeline.h"

#include <float.h>
#include <math.h>

/* Converts a time in ticks to microseconds since the first frame, rounded to the nearest. */
static fp_int128 microseconds_of(const fp_timeline *timeline, int64_t time) {
    fp_int128 twice = (fp_int128)(time - timeline->times.at[0]) * timeline->tick.num * 2000000;
    return (twice / timeline->tick.den + 1) / 2;
}

static bool is_near(const fp_timeline *timeline, size_t frame, int64_t microseconds) {
    enum { TOLERANCE_MICROSECONDS = 1000 };
    const fp_ints *times = &timeline->times;
    int64_t next_time = frame + 1 < times->count ? times->at[frame + 1] : timeline->end;
    fp_int128 start = microseconds_of(timeline, times->at[frame]);
    fp_int128 period = microseconds_of(timeline, next_time) - start;
    fp_int128 distance = microseconds > start ? microseconds - start : start - microseconds;
    return distance <= TOLERANCE_MICROSECONDS && 4 * distance <= period;
}

int64_t fp_timeline_frame_from(const fp_timeline *timeline, int64_t microseconds) {
    if (microseconds <= 0)
        return is_near(timeline, 0, microseconds) ? 0 : -1;
    /* The least number of ticks that rounds to the time or later. */
    fp_int128 top = ((fp_int128)microseconds * 2 - 1) * timeline->tick.den;
    fp_int128 bottom = (fp_int128)timeline->tick.num * 2000000;
    fp_int128 time = timeline->times.at[0] + (top + bottom - 1) / bottom;
    size_t frame = fp_ints_rank(&timeline->times, (int64_t)FP_MIN(time, INT64_MAX));
    return (int64_t)frame - is_near(timeline, frame - 1, microseconds);
}

/* A time that a float holds exactly was probably stored as one. An hour into a video, floats lie a
 * quarter of a millisecond apart, which is more than a usual tolerance. */
static double rounding_of(double seconds) {
    const double of_double = 1e-9;
    bool is_float = fabs(seconds) <= FLT_MAX && (float)seconds == seconds;
    return of_double + (is_float ? fabs(seconds) * FLT_EPSILON : 0);
}

bool fp_find_nearest_time(const double *seconds, size_t count, double wanted, double tolerance,
                          int64_t *index, fp_error *error) {
    if (!isfinite(wanted))
        return fp_bad_argument(error, "%g is not a time", wanted);
    size_t first = 0, last = count - 1;
    while (first < last) {
        size_t middle = (first + last) / 2;
        if (wanted - seconds[middle] <= seconds[middle + 1] - wanted)
            last = middle;
        else
            first = middle + 1;
    }
    *index = (int64_t)first;
    if (fabs(seconds[first] - wanted) <= tolerance + rounding_of(wanted))
        return true;
    return fp_fail(error, FP_BAD_INDEX,
                   "no frame is within %g s of %.6f s: the nearest is frame %zu, at %.6f s",
                   tolerance, wanted, first, seconds[first]);
}
