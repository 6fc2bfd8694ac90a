/* Converts decoded frames: to RGB pictures as a player shows them, or to planes of luma and
 * chroma for analysis. */
#ifndef FP_VIDEO_DECODE_CONVERT_H
#define FP_VIDEO_DECODE_CONVERT_H

#include "lib/util/error.h"
#include "lib/video/count/count.h"
#include "lib/video/shape.h"

/* Scales, rotates and crops the frames of one video. Start with `count` and `shape` set, and the
 * rest zeroed. */
typedef struct {
    const fp_count *count;
    fp_shape shape; /* an exact one */
    struct SwsContext *scaler;
    int source[5]; /* the frame properties that the scaler was made for */
    struct AVFrame *scaled;
    fp_byte_array rotated;
} fp_converter;

/* The picture is valid until the next call. */
bool fp_convert(fp_converter *converter, const struct AVFrame *frame, fp_image *image,
                fp_error *error);

void fp_converter_free(fp_converter *converter);

typedef struct {
    const uint8_t *data; /* NULL for the chroma of a grey picture */
    ptrdiff_t stride;
    int width, height;
    int depth; /* in bits; above 8, a sample is a uint16_t */
} fp_plane;

/* A picture as it is coded, before any rotation. */
typedef struct {
    fp_plane luma, chroma[2];
    bool is_full_range; /* black is 0, and not 16 in 8 bits */
} fp_planes;

/* Gives planes for a frame of any pixel format. Start with a zeroed one. */
typedef struct {
    struct SwsContext *scaler;
    struct AVFrame *converted;
} fp_plane_maker;

/* Planar YUV is not copied. The planes are valid until the frame changes, or the next call. */
bool fp_make_planes(fp_plane_maker *maker, const struct AVFrame *frame, fp_planes *planes,
                    fp_error *error);

void fp_plane_maker_free(fp_plane_maker *maker);

#endif
