#include "base/video.h"

const char *const fp_fact_names[FP_FACT_COUNT] = {
    "frames",   "fps",   "width",  "height",     "rotation",
    "duration", "codec", "stream", "counted_by", "warnings",
};

int64_t fp_timeline_frame_from(const fp_timeline *timeline, int64_t microseconds) {
    /* The least number of ticks that rounds to the time or later. */
    fp_int128 top = ((fp_int128)microseconds * 2 - 1) * timeline->tick.den;
    fp_int128 bottom = (fp_int128)timeline->tick.num * 2000000;
    fp_int128 time = timeline->times.at[0] + (top <= 0 ? 0 : (top + bottom - 1) / bottom);
    return (int64_t)fp_ints_rank(&timeline->times, (int64_t)FP_MIN(time, INT64_MAX));
}
