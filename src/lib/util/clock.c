#include "lib/util/clock.h"

#include <time.h>

static _Thread_local atomic_uint *counter;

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

void fp_heartbeat_into(atomic_uint *beats) {
    counter = beats;
}

void fp_heartbeat(void) {
    if (counter)
        atomic_store_explicit(counter, atomic_load_explicit(counter, memory_order_relaxed) + 1,
                              memory_order_relaxed);
}
