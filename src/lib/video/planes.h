/* A decoded picture as planes of luma and chroma, whatever its pixel format. */
#ifndef FP_VIDEO_PLANES_H
#define FP_VIDEO_PLANES_H

#include "lib/util/error.h"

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
