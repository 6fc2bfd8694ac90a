#include "lib/util/clock.h"

#include <time.h>

static double read_clock(clockid_t clock) {
    struct timespec time;
    clock_gettime(clock, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

double fp_now(void) {
    return read_clock(CLOCK_MONOTONIC);
}

double fp_wall_clock(void) {
    return read_clock(CLOCK_REALTIME);
}
