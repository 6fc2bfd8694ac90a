/* What a caller asks of a fetch: which frames, and what to do with each. */
#ifndef FP_VIDEO_DECODE_REQUEST_H
#define FP_VIDEO_DECODE_REQUEST_H

#include <libavutil/rational.h>

#include "lib/util/array.h"
#include "lib/video/scale/convert.h"

/* Gets a decoded frame, and a converter that makes pictures of it. If a strategy gives up on the
 * way, it gets all frames again. They come in rising order, unless the video has threads: then it
 * is called from several at once, for different frames. */
typedef bool fp_frame_callback(void *context, int64_t frame, const struct AVFrame *decoded,
                               fp_converter *converter, fp_error *error);

typedef struct {
    const fp_ints *frames; /* rising, distinct, in range and not empty */
    bool scans_first;      /* parse every packet's headers, and do not trust an index */
    bool may_pause;        /* keep the decoder: the next request may follow this one */
    fp_frame_callback *take;
    void *context;
    AVRational *pixel_aspect; /* if set, it gets the one frame's, and `take` is not called */
} fp_request;

#endif
