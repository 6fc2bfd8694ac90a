/* Makes a timeline out of timestamps of which some are missing, fall or repeat. The good ones stay
 * as they are. Periods are in ticks, and at least 1. */
#ifndef FP_VIDEO_COUNT_TIMESTAMPS_H
#define FP_VIDEO_COUNT_TIMESTAMPS_H

#include "lib/util/timeline.h"

/* Far beyond any real timestamp, and small enough that differences cannot overflow. */
#define FP_TIME_BOUND (INT64_C(1) << 60)

static inline bool fp_time_is_usable(int64_t time) {
    return time > -FP_TIME_BOUND && time < FP_TIME_BOUND;
}

/* The median step between the distinct times, in whatever order they are; 0 where there is none,
 * and -1 where memory has run out. */
int64_t fp_usual_step(const fp_ints *times);

/* Replaces the times that are missing or out of order. Afterwards none falls. */
void fp_repair_order(fp_ints *times, int64_t period);

/* Then: moves apart the frames that share a time. It makes the tick finer where it has to. */
void fp_repair_repeats(fp_timeline *timeline, int64_t period);

#endif
