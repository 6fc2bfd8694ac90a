/* One quick decode of a whole video, for analysis. Its pictures are good enough to measure, but
 * not exact: those of H.264 are not deblocked, and none has synthetic grain. They are the same
 * on any CPU. */
#ifndef FP_VIDEO_DECODE_PREVIEW_H
#define FP_VIDEO_DECODE_PREVIEW_H

#include "lib/video/scale/convert.h"
#include "lib/video/video.h"

enum { FP_LONGEST_STRIDE = 8 };

/* Callbacks that get the frames. Frames may come out of order: a later one comes before the frames
 * that could be skipped, so that `wants` can decide by the neighbours on both sides. */
typedef struct {
    void (*take)(void *context, int64_t frame, const fp_planes *planes);
    bool (*wants)(void *context, int64_t frame); /* false lets the frame be skipped */
    void *context;
    int stride; /* `take` gets a frame at least this often; up to FP_LONGEST_STRIDE */
} fp_preview_callbacks;

/* `count` is one of the video's. A frame of a file that does not decode is skipped. */
bool fp_preview(fp_video *video, const fp_count *count, const fp_preview_callbacks *callbacks,
                fp_error *error);

#endif
