/* Our own scaler: from a box of a decoded frame to a small, upright picture.
 *
 * It reads only the box, scales each plane, and converts the colours last, when there are the
 * fewest pixels. It makes FP_BAND rows at a time, which stay in the CPU's cache on their way
 * through the steps of kernels.h. Mirroring and flipping cost nothing, since they only reverse the
 * order of the weights. */
#ifndef FP_VIDEO_SCALE_SCALER_H
#define FP_VIDEO_SCALE_SCALER_H

#include "lib/video/scale/kernels.h"
#include "lib/video/scale/planes.h"
#include "lib/video/shape.h"

/* What a scaler makes. Luma and chroma are those of 8-bit 4:2:0 in limited range. Each chroma
 * sample lies among its pixels as the frame's do, so that chroma which is not scaled stays sharp.
 */
typedef enum { FP_TO_RGB, FP_TO_LUMA, FP_TO_CHROMA } fp_scale_target;

/* Start with a zeroed one. It keeps its weights for as long as the frames and the geometry stay
 * alike. "Across" and "down" are directions in the frame as it is coded. */
typedef struct {
    const fp_kernels *kernels; /* chosen at the first picture, unless it is set */
    fp_geometry geometry;
    fp_scale_target target;
    int frame_format[4];
    fp_weights across[2], down[2]; /* for luma, and for chroma */

    /* The band that is being made. */
    int16_t *memory; /* holds all the others; NULL until there are weights */
    int16_t *rows, *columns, *planes[3];
    uint8_t *rgb, *rgb_rows;
} fp_scaler;

/* The frame is planar YUV or grey, or else AV_PIX_FMT_GBRP. False if memory has run out. */
bool fp_scale(fp_scaler *scaler, const struct AVFrame *frame, const fp_geometry *geometry,
              fp_canvas canvas);

/* The same for FP_TO_LUMA, or for both planes of FP_TO_CHROMA. The geometry's sides are even, the
 * canvas is planar, and `matrix` is from fp_matrix_of. */
bool fp_scale_to_yuv(fp_scaler *scaler, const struct AVFrame *frame, const fp_geometry *geometry,
                     fp_scale_target target, const int *matrix, fp_canvas canvas);

/* Where that chroma lies in the upright picture, as an AVChromaLocation. No video can say that it
 * lies on the right, which counts as the centre. */
int fp_scaled_chroma_location(const struct AVFrame *frame, const fp_geometry *geometry);

/* Leaves it zeroed. */
void fp_scaler_free(fp_scaler *scaler);

#endif
