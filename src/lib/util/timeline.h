/* What is known about a video: the facts in its record, and when each frame is shown. */
#ifndef FP_UTIL_TIMELINE_H
#define FP_UTIL_TIMELINE_H

#include "lib/util/number.h"

/* Half-open, counted from 0. */
typedef struct {
    int64_t start, end;
} fp_range;

typedef struct {
    fp_range *at;
    size_t count, capacity;
} fp_ranges;

/* A record's first fields, after its path, in the order in which they are written. */
typedef enum {
    FP_FRAMES,
    FP_FPS,
    FP_WIDTH,
    FP_HEIGHT,
    FP_ROTATION,
    FP_DURATION,
    FP_CODEC,
    FP_STREAM,
    FP_COUNTED_BY,
    FP_WARNINGS,
    FP_FACT_COUNT,
} fp_fact;

enum { FP_ALL_FACTS = (1 << FP_FACT_COUNT) - 1 };

extern const char *const fp_fact_names[FP_FACT_COUNT];

typedef struct {
    unsigned known; /* a bit for each fp_fact: a catalog row may lack some */
    int64_t frames, width, height, rotation, stream;
    double fps, duration;
    fp_text codec, counted_by, warnings;
} fp_facts;

static inline bool fp_facts_have(const fp_facts *facts, fp_fact fact) {
    return facts->known >> fact & 1;
}

/* What a caller wants to know beyond the facts. */
enum { FP_NEEDS_TIMES = 1, FP_NEEDS_KEYFRAMES = 2 };

typedef struct {
    fp_ints times;     /* of each frame, in ticks, never falling */
    fp_ints keyframes; /* frame numbers, rising */
    fp_ratio tick;     /* in seconds */
    int64_t end;       /* when the last frame leaves the screen, in ticks */
} fp_timeline;

static inline double fp_timeline_seconds(const fp_timeline *timeline, int64_t frame) {
    return (double)timeline->times.at[frame] * (double)timeline->tick.num /
           (double)timeline->tick.den;
}

/* The first frame shown at or after a time, counted from the first frame; -1 for a time before the
 * video. Lists round their times, so one within a millisecond of a frame's, and within a quarter
 * of its period, means that frame: 0.067 is the third frame at 30 a second. */
int64_t fp_timeline_frame_from(const fp_timeline *timeline, int64_t microseconds);

#endif
