#include "lib/util/timeline.h"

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
