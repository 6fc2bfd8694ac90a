/* How fast a worker is, and so how much it is given at a time. */
#ifndef FP_JOB_POOL_PACE_H
#define FP_JOB_POOL_PACE_H

#include <stdint.h>

typedef struct {
    int64_t batch_size;
    double item_seconds; /* a moving average */
} fp_worker_pace;

#endif
