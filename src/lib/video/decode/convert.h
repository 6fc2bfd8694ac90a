/* Decoded frames into RGB pictures, the way a player shows them. */
#ifndef FP_VIDEO_DECODE_CONVERT_H
#define FP_VIDEO_DECODE_CONVERT_H

#include "lib/util/error.h"
#include "lib/video/count/count.h"
#include "lib/video/shape.h"

/* For the frames of one video. Start with `count` and `shape` set and the rest zeroed. */
typedef struct {
    const fp_count *count;
    fp_shape shape; /* with a width and a height */
    struct SwsContext *scaler;
    int source[5]; /* the frame properties that the scaler was made for */
    struct AVFrame *scaled;
    fp_byte_array turned;
} fp_converter;

/* The picture is valid until the next call. */
bool fp_convert(fp_converter *converter, const struct AVFrame *frame, fp_image *image,
                fp_error *error);

void fp_converter_free(fp_converter *converter);

/* A decoded picture as planes of luma and chroma, whatever its pixel format. */

typedef struct {
    const uint8_t *data; /* NULL for the chroma of a grey picture */
    ptrdiff_t stride;
    int width, height;
    int depth; /* in bits; above 8, a sample is a uint16_t */
} fp_plane;

/* As it is coded, before any rotation. */
typedef struct {
    fp_plane luma, chroma[2];
    bool is_full_range; /* black is 0, and not 16 in 8 bits */
} fp_planes;

/* Start with a zeroed one. */
typedef struct {
    struct SwsContext *scaler;
    struct AVFrame *converted;
} fp_plane_maker;

/* Planar YUV is left where it is. The planes last until the frame changes, or the next call. */
bool fp_make_planes(fp_plane_maker *maker, const struct AVFrame *frame, fp_planes *planes,
                    fp_error *error);

void fp_plane_maker_free(fp_plane_maker *maker);

#endif
