/* Which pictures are wanted of a video, and who takes them. */
#ifndef FP_VIDEO_REQUEST_H
#define FP_VIDEO_REQUEST_H

#include <libavutil/rational.h>

#include "lib/util/ints.h"
#include "lib/video/image.h"

/* Gets frames in rising order. If skipping proves unsafe on the way, it gets all of them again. */
typedef bool fp_picture_taker(void *context, int64_t frame, const fp_image *image, fp_error *error);

typedef struct {
    const fp_ints *frames; /* rising, distinct, in range and not empty */
    fp_shape shape;        /* with a width and a height, as fp_resolve_shape gives it */
    bool scans_first;      /* it reads every packet's headers, rather than trust an index */
    bool may_pause;        /* the next request may well go on from this one's last frame */
    fp_picture_taker *take;
    void *context;
    AVRational *pixel_aspect; /* where it is set, it gets a frame's, and `take` gets nothing */
} fp_request;

#endif
