/* A record's indices, in any order and with repeats, as the rising frames that fetching takes. */
#ifndef FP_VIDEO_WANTED_H
#define FP_VIDEO_WANTED_H

#include "framepick.h"
#include "lib/util/ints.h"

/* Start with a zeroed one. */
typedef struct {
    fp_ints frames; /* rising and distinct, once they are sorted */
    fp_ints places; /* a frame and its position among the indices in each */
} fp_wanted;

/* The frame is from 0 to FP_MAX_FRAMES, and the position below FP_MAX_INDICES. */
bool fp_wanted_add(fp_wanted *wanted, int64_t frame, size_t position, fp_error *error);

/* After the last one is added. */
bool fp_wanted_sort(fp_wanted *wanted, fp_error *error);

/* Which of the places are a frame's. */
fp_range fp_wanted_places(const fp_wanted *wanted, int64_t frame);

size_t fp_wanted_position(const fp_wanted *wanted, int64_t place);

void fp_wanted_free(fp_wanted *wanted);

#endif
