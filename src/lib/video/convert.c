#include "lib/video/convert.h"

#include <errno.h>
#include <libswscale/swscale.h>

/* Pictures are scaled before they are turned. */
static bool allocate(fp_converter *converter, fp_error *error) {
    const fp_shape *shape = &converter->shape;
    bool is_sideways = converter->count->rotation % 180;
    AVFrame *scaled = converter->scaled = av_frame_alloc();
    if (!scaled)
        return fp_out_of_memory(error);
    scaled->width = is_sideways ? shape->height : shape->width;
    scaled->height = is_sideways ? shape->width : shape->height;
    scaled->format = AV_PIX_FMT_RGB24;
    return av_frame_get_buffer(scaled, 0) >= 0 || fp_out_of_memory(error);
}

static bool fail_to_convert(fp_error *error) {
    if (errno == ENOMEM)
        return fp_out_of_memory(error);
    return fp_fail(error, FP_UNSUPPORTED, "its pixel format cannot be converted");
}

/* The flags are the ffmpeg command's defaults, so that both give the same pixels. */
static bool prepare_scaler(fp_converter *converter, const AVFrame *frame, fp_error *error) {
    const int source[] = {frame->width, frame->height, frame->format, (int)frame->colorspace,
                          (int)frame->color_range};
    if (converter->scaler && !memcmp(source, converter->source, sizeof source))
        return true;
    memcpy(converter->source, source, sizeof source);
    sws_freeContext(converter->scaler);
    converter->scaler =
        sws_getContext(frame->width, frame->height, frame->format, converter->scaled->width,
                       converter->scaled->height, AV_PIX_FMT_RGB24, SWS_BICUBIC, NULL, NULL, NULL);
    if (!converter->scaler)
        return fail_to_convert(error);
    int *from, *to, full_range, full_output, brightness, contrast, saturation;
    if (sws_getColorspaceDetails(converter->scaler, &from, &full_range, &to, &full_output,
                                 &brightness, &contrast, &saturation) >= 0) {
        /* For YUV that is tagged as RGB, libswscale would take BT.709. */
        bool is_tagged = frame->colorspace != AVCOL_SPC_RGB;
        const int *matrix =
            sws_getCoefficients(is_tagged ? (int)frame->colorspace : SWS_CS_DEFAULT);
        full_range = frame->color_range == AVCOL_RANGE_UNSPECIFIED
                         ? full_range
                         : frame->color_range == AVCOL_RANGE_JPEG;
        sws_setColorspaceDetails(converter->scaler, matrix, full_range, matrix, full_output,
                                 brightness, contrast, saturation);
    }
    return true;
}

static fp_image turn(fp_image from, int rotation, bool mirrored, uint8_t *memory) {
    /* How far through `from` one step right and one step down in the result go. */
    ptrdiff_t row = mirrored ? -(ptrdiff_t)from.stride : (ptrdiff_t)from.stride;
    const ptrdiff_t rights[] = {3, -row, -3, row}, downs[] = {row, 3, -row, -3};
    ptrdiff_t right = rights[rotation / 90], down = downs[rotation / 90];
    fp_image to = {.width = rotation % 180 ? from.height : from.width,
                   .height = rotation % 180 ? from.width : from.height};
    to.stride = (size_t)to.width * 3;
    to.pixels = memory;
    const uint8_t *corner =
        from.pixels - FP_MIN(right, 0) * (to.width - 1) - FP_MIN(down, 0) * (to.height - 1);
    uint8_t *pixel = to.pixels;
    for (int y = 0; y < to.height; y++)
        for (int x = 0; x < to.width; x++, pixel += 3)
            memcpy(pixel, corner + y * down + x * right, 3);
    return to;
}

bool fp_convert(fp_converter *converter, const AVFrame *frame, fp_image *image, fp_error *error) {
    errno = 0;
    if (!converter->scaled && !allocate(converter, error))
        return false;
    if (!prepare_scaler(converter, frame, error))
        return false;
    AVFrame *scaled = converter->scaled;
    if (sws_scale(converter->scaler, (const uint8_t *const *)frame->data, frame->linesize, 0,
                  frame->height, scaled->data, scaled->linesize) < 0)
        return fail_to_convert(error);

    *image =
        (fp_image){scaled->data[0], scaled->width, scaled->height, (size_t)scaled->linesize[0]};
    const fp_count *count = converter->count;
    bool mirrored = count->warnings & FP_MIRRORED;
    if (count->rotation || mirrored) {
        if (!FP_TRY_RESERVE(&converter->turned, (size_t)image->width * (size_t)image->height * 3))
            return fp_out_of_memory(error);
        *image = turn(*image, count->rotation, mirrored, converter->turned.at);
    }
    return fp_crop_image(&converter->shape, image, error);
}

void fp_converter_free(fp_converter *converter) {
    sws_freeContext(converter->scaler);
    av_frame_free(&converter->scaled);
    free(converter->turned.at);
}
