/* Time, and the signs of life that tell a long job from a hang. */
#ifndef FP_UTIL_CLOCK_H
#define FP_UTIL_CLOCK_H

#include <stdatomic.h>

/* Seconds from some fixed moment; never goes back. */
double fp_now(void);

/* Seconds since 1970. */
double fp_wall_clock(void);

/* From now on, fp_heartbeat() in this thread counts in *beats. */
void fp_heartbeat_into(atomic_uint *beats);

/* Says that work is moving: after each read, decoded packet or written picture. */
void fp_heartbeat(void);

#endif
