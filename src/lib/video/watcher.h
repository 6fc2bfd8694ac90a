/* Who looks at a video from start to end, and may pass over the frames that tell it nothing new. */
#ifndef FP_VIDEO_WATCHER_H
#define FP_VIDEO_WATCHER_H

#include "lib/video/planes.h"

enum { FP_LONGEST_STRIDE = 8 };

typedef struct {
    /* A frame comes before those ahead of it that may be passed over, so that `wants` can go by
     * both of their neighbours. */
    void (*see)(void *context, int64_t frame, const fp_planes *planes);
    bool (*wants)(void *context, int64_t frame);
    void *context;
    int stride; /* the frames that it sees are at most so far apart; up to FP_LONGEST_STRIDE */
} fp_watcher;

#endif
