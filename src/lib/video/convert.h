/* Decoded frames into RGB pictures, the way a player shows them. */
#ifndef FP_VIDEO_CONVERT_H
#define FP_VIDEO_CONVERT_H

#include <libavutil/frame.h>

#include "lib/video/count.h"
#include "lib/video/shape.h"

/* For the frames of one video. Start with `count` and `shape` set and the rest zeroed. */
typedef struct {
    const fp_count *count;
    fp_shape shape; /* with a width and a height */
    struct SwsContext *scaler;
    int source[5]; /* the frame properties that the scaler was made for */
    AVFrame *scaled;
    fp_byte_array turned;
} fp_converter;

/* The picture is valid until the next call. */
bool fp_convert(fp_converter *converter, const AVFrame *frame, fp_image *image, fp_error *error);

void fp_converter_free(fp_converter *converter);

#endif
