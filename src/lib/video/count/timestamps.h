/* Repairs timestamps of which some are missing, fall or repeat, so that every frame has a rising
 * time. Good times stay as they are. A `period` is the usual step between frames, in ticks, and
 * at least 1. */
#ifndef FP_VIDEO_COUNT_TIMESTAMPS_H
#define FP_VIDEO_COUNT_TIMESTAMPS_H

#include "lib/util/timeline.h"

/* Far beyond any real timestamp, and small enough that differences cannot overflow. */
#define FP_TIME_BOUND (INT64_C(1) << 60)

static inline bool fp_time_is_usable(int64_t time) {
    return time > -FP_TIME_BOUND && time < FP_TIME_BOUND;
}

/* The median step between the distinct times, which may be in any order. Returns 0 if there is
 * no step, and -1 if memory has run out. */
int64_t fp_usual_step(const fp_ints *times);

/* Replaces the times that are missing or out of order. Afterwards none falls. */
void fp_repair_order(fp_ints *times, int64_t period);

/* After fp_repair_order: moves apart the frames that share a time. If there are too few ticks
 * between their neighbours, it makes the timeline's tick finer. */
void fp_repair_repeats(fp_timeline *timeline, int64_t period);

#endif
