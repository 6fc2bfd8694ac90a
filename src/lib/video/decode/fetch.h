/* Which pictures are wanted of a video, and who takes them. */
#ifndef FP_VIDEO_DECODE_FETCH_H
#define FP_VIDEO_DECODE_FETCH_H

#include <libavutil/rational.h>

#include "lib/util/array.h"
#include "lib/video/shape.h"
#include "lib/video/video.h"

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

/* The pictures at given frame numbers: the ones that a decode from start to end gives there. */

/* `count` is the video's. Where the file does not behave as it says, this fails with FP_MISMATCH,
 * and fp_read_pictures tries a more thorough one. That never happens with the count of a decode. */
bool fp_fetch(fp_video *video, const fp_count *count, const fp_request *request, fp_error *error);

/* Gives *pixel the shape of the first picture's pixels, and returns true, where headers settle it.
 * False may also come with the source's `failure` set. */
bool fp_pixel_aspect_from_headers(fp_video *video, const fp_count *count, AVRational *pixel);

#endif
