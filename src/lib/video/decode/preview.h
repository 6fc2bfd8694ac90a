/* Who looks at a video from start to end, and may pass over the frames that tell it nothing new. */
#ifndef FP_VIDEO_DECODE_PREVIEW_H
#define FP_VIDEO_DECODE_PREVIEW_H

#include "lib/video/decode/convert.h"
#include "lib/video/video.h"

enum { FP_LONGEST_STRIDE = 8 };

typedef struct {
    /* A frame comes before those ahead of it that may be passed over, so that `wants` can go by
     * both of their neighbours. */
    void (*see)(void *context, int64_t frame, const fp_planes *planes);
    bool (*wants)(void *context, int64_t frame);
    void *context;
    int stride; /* the frames that it sees are at most so far apart; up to FP_LONGEST_STRIDE */
} fp_watcher;

/* One quick decode of a whole video. Its pictures are good to measure, and not exact: H.264's are
 * not deblocked, and none has synthetic grain. They are the same on any CPU. */

/* `count` is the video's. A frame that does not decode is passed over. */
bool fp_watch(fp_video *video, const fp_count *count, const fp_watcher *watcher, fp_error *error);

#endif
