/* A call by which slow work shows that it does not hang, and learns that it should stop. */
#ifndef FP_UTIL_HEARTBEAT_H
#define FP_UTIL_HEARTBEAT_H

#include <stdbool.h>

/* A zeroed one does nothing. */
typedef struct {
    bool (*call)(void *context);
    void *context;
} fp_heartbeat;

/* Whether to go on. */
static inline bool fp_beat(fp_heartbeat heartbeat) {
    return !heartbeat.call || heartbeat.call(heartbeat.context);
}

#endif
