/* Evenly spaced points from 0 to `last`, with the rounding errors of three implementations. */
#ifndef FP_SAMPLER_GRID_H
#define FP_SAMPLER_GRID_H

#include <math.h>
#include <stdint.h>

/* Each gives point i of `count`. A single point is 0. */

static inline double fp_grid_lance(int64_t i, int64_t count, int64_t last) {
    return i ? (double)(i * last) / (double)(count - 1) : 0;
}

/* numpy.linspace */
static inline double fp_grid_numpy(int64_t i, int64_t count, int64_t last) {
    if (!i)
        return 0;
    return i == count - 1 ? (double)last : (double)i * ((double)last / (double)(count - 1));
}

/* torch.linspace: single precision, and the second half counted back with a single rounding. */
static inline double fp_grid_torch(int64_t i, int64_t count, int64_t last) {
    if (!i)
        return 0;
    float step = (float)last / (float)(count - 1);
    float point =
        i < count / 2 ? step * (float)i : fmaf(-step, (float)(count - 1 - i), (float)last);
    return fmin(point, (double)last); /* above 2^24, `last` itself may round up */
}

#endif
