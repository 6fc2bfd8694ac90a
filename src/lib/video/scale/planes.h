/* A decoded frame as planes of luma and chroma, and what its numbers mean. */
#ifndef FP_VIDEO_SCALE_PLANES_H
#define FP_VIDEO_SCALE_PLANES_H

#include <stddef.h>
#include <stdint.h>

#include "lib/util/array.h"

struct AVFrame;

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

/* Whether the frame is YUV or grey, with a plane of whole numbers for each component. */
bool fp_is_planar_yuv(const struct AVFrame *frame);

/* Of planar YUV. For planar RGB it gives red as the luma, and green and blue as the chroma. */
fp_planes fp_planes_of(const struct AVFrame *frame);

/* The frame's colour matrix, as libswscale states one: the gains of V in red, U in blue, U in
 * green and V in green, for limited range, in units of 1/65536. BT.601 unless it is tagged. */
const int *fp_matrix_of(const struct AVFrame *frame);

#endif
