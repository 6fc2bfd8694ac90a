/* The time. */
#ifndef FP_UTIL_CLOCK_H
#define FP_UTIL_CLOCK_H

/* Seconds from some fixed moment; never goes back. */
double fp_now(void);

/* Seconds since 1970. */
double fp_wall_clock(void);

#endif
