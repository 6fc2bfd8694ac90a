/* Reading the system's clocks. */
#ifndef FP_UTIL_CLOCK_H
#define FP_UTIL_CLOCK_H

/* Monotonic seconds since an arbitrary start, for durations and deadlines. */
double fp_now(void);

/* Seconds since 1970. */
double fp_wall_clock(void);

#endif
