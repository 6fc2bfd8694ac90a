/* Converts decoded frames: to RGB pictures as a player shows them, to YUV for an encoder, or to
 * planes of luma and chroma for analysis. */
#ifndef FP_VIDEO_SCALE_CONVERT_H
#define FP_VIDEO_SCALE_CONVERT_H

#include "lib/util/error.h"
#include "lib/video/scale/planes.h"
#include "lib/video/scale/scaler.h"
#include "lib/video/shape.h"

/* What is kept from one picture to the next, by one thread. Start with a zeroed one. */
typedef struct {
    struct SwsContext *swscale;
    int swscale_job[9];    /* the sizes, formats and flags that it was made for */
    struct AVFrame *whole; /* its result */
    fp_scaler scaler, chroma_scaler;
} fp_converter;

/* Writes the frame's picture to the canvas, which has the size of the geometry's `kept`. */
bool fp_convert(fp_converter *converter, const struct AVFrame *frame, const fp_geometry *geometry,
                fp_canvas canvas, fp_error *error);

/* Makes a blank picture for fp_convert_to_yuv, or returns NULL if memory has run out. It is 8-bit
 * 4:2:0 of an even size, and is tagged with the colours that `like` is read with. Its planes follow
 * each other without gaps, in `buf[0]`. */
struct AVFrame *fp_new_yuv_picture(fp_size size, const struct AVFrame *like);

/* As fp_convert, but always by our own scaler. It converts to the picture's colour matrix, and
 * sets its chroma location. The geometry has no flip. */
bool fp_convert_to_yuv(fp_converter *converter, const struct AVFrame *frame,
                       const fp_geometry *geometry, struct AVFrame *picture, fp_error *error);

/* Leaves it zeroed. */
void fp_converter_free(fp_converter *converter);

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
