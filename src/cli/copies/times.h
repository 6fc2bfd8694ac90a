/* When each frame of a copy is shown. */
#ifndef FP_CLI_COPIES_TIMES_H
#define FP_CLI_COPIES_TIMES_H

#include "cli/copies/copy.h"
#include "lib/video/count/count.h"

/* Start with a zeroed one. */
typedef struct {
    int ticks_a_second;
    fp_ints starts; /* each frame's, from 0 and strictly rising, and then the end of the last */
    int64_t shortest_step, longest_step;
} fp_copy_times;

/* Each frame keeps its time from the copy's first one. Frames that repeat or are out of order
 * cannot, so they follow each other at the source's rate. The source's times must be reliable. */
void fp_find_copy_times(fp_copy_times *times, const fp_copy *copy, const fp_count *source);

#endif
