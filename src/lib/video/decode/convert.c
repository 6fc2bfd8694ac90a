#include "lib/video/decode/convert.h"

#include <errno.h>
#include <libavutil/frame.h>
#include <libavutil/pixdesc.h>
#include <libswscale/swscale.h>

/* Replaces *frame with one of this size and format, unless it has the size already. */
static bool provide_frame(AVFrame **frame, fp_size size, enum AVPixelFormat format) {
    AVFrame *old = *frame;
    if (old && old->data[0] && old->width == size.width && old->height == size.height)
        return true;
    av_frame_free(frame);
    AVFrame *made = *frame = av_frame_alloc();
    if (!made)
        return false;
    made->width = size.width;
    made->height = size.height;
    made->format = format;
    return av_frame_get_buffer(made, 0) >= 0;
}

static bool scale(struct SwsContext *scaler, const AVFrame *from, AVFrame *to) {
    const uint8_t *const *planes = (const uint8_t *const *)from->data;
    return sws_scale(scaler, planes, from->linesize, 0, from->height, to->data, to->linesize) >= 0;
}

static bool fail_to_convert(fp_error *error) {
    if (errno == ENOMEM)
        return fp_out_of_memory(error);
    return fp_fail(error, FP_UNSUPPORTED, "its pixel format cannot be converted");
}

/* To RGB -------------------------------------------------------------------------------------- */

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
        if (frame->color_range != AVCOL_RANGE_UNSPECIFIED)
            full_range = frame->color_range == AVCOL_RANGE_JPEG;
        sws_setColorspaceDetails(converter->scaler, matrix, full_range, matrix, full_output,
                                 brightness, contrast, saturation);
    }
    return true;
}

/* Copies the image to `memory`, flipped vertically if it is `mirrored`, and then rotated
 * clockwise. */
static fp_image rotate(fp_image from, int rotation, bool mirrored, uint8_t *memory) {
    /* The steps in bytes through `from` for one pixel right, and one pixel down, in the result. */
    ptrdiff_t row = mirrored ? -(ptrdiff_t)from.stride : (ptrdiff_t)from.stride;
    const ptrdiff_t rights[] = {3, -row, -3, row}, downs[] = {row, 3, -row, -3};
    ptrdiff_t right = rights[rotation / 90], down = downs[rotation / 90];
    fp_size size = fp_rotate_size((fp_size){.width = from.width, .height = from.height}, rotation);
    fp_image to = {.width = size.width, .height = size.height, .stride = (size_t)size.width * 3};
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
    /* Pictures are scaled before they are rotated. */
    const fp_count *count = converter->count;
    fp_size upright = {.width = converter->shape.width, .height = converter->shape.height};
    if (!provide_frame(&converter->scaled, fp_rotate_size(upright, count->rotation),
                       AV_PIX_FMT_RGB24))
        return fp_out_of_memory(error);
    if (!prepare_scaler(converter, frame, error))
        return false;
    AVFrame *scaled = converter->scaled;
    if (!scale(converter->scaler, frame, scaled))
        return fail_to_convert(error);

    *image = (fp_image){.pixels = scaled->data[0],
                        .width = scaled->width,
                        .height = scaled->height,
                        .stride = (size_t)scaled->linesize[0]};
    bool mirrored = count->warnings & FP_MIRRORED;
    if (count->rotation || mirrored) {
        if (!FP_TRY_RESERVE(&converter->rotated, (size_t)image->width * (size_t)image->height * 3))
            return fp_out_of_memory(error);
        *image = rotate(*image, count->rotation, mirrored, converter->rotated.at);
    }
    fp_crop_image(&converter->shape, image);
    return true;
}

void fp_converter_free(fp_converter *converter) {
    sws_freeContext(converter->scaler);
    av_frame_free(&converter->scaled);
    free(converter->rotated.at);
}

/* To planes ----------------------------------------------------------------------------------- */

static bool is_planar_yuv(const AVPixFmtDescriptor *format) {
    const uint64_t others = AV_PIX_FMT_FLAG_RGB | AV_PIX_FMT_FLAG_PAL | AV_PIX_FMT_FLAG_BITSTREAM |
                            AV_PIX_FMT_FLAG_FLOAT | AV_PIX_FMT_FLAG_BAYER;
    bool is_big_endian = format->flags & AV_PIX_FMT_FLAG_BE;
    int depth = format->comp[0].depth;
    if (format->flags & others || depth < 8 || depth > 16)
        return false;
    if (depth > 8 && is_big_endian != AV_HAVE_BIGENDIAN)
        return false;
    for (int i = 0; i < format->nb_components; i++) {
        const AVComponentDescriptor *part = &format->comp[i];
        if (part->plane != i || part->shift || part->step != (depth + 7) / 8)
            return false;
    }
    return true;
}

/* libswscale takes grey and the JPEG formats for full range, unless they say otherwise. */
static bool is_full_range(const AVFrame *frame, const AVPixFmtDescriptor *format) {
    if (frame->color_range != AVCOL_RANGE_UNSPECIFIED)
        return frame->color_range == AVCOL_RANGE_JPEG;
    return format->nb_components < 3 || !strncmp(format->name, "yuvj", 4);
}

static fp_planes planes_of(const AVFrame *frame) {
    const AVPixFmtDescriptor *format = av_pix_fmt_desc_get(frame->format);
    fp_planes planes = {.luma = {.data = frame->data[0],
                                 .stride = frame->linesize[0],
                                 .width = frame->width,
                                 .height = frame->height,
                                 .depth = format->comp[0].depth},
                        .is_full_range = is_full_range(frame, format)};
    for (int i = 0; i < 2 && format->nb_components >= 3; i++)
        planes.chroma[i] =
            (fp_plane){.data = frame->data[i + 1],
                       .stride = frame->linesize[i + 1],
                       .width = AV_CEIL_RSHIFT(frame->width, format->log2_chroma_w),
                       .height = AV_CEIL_RSHIFT(frame->height, format->log2_chroma_h),
                       .depth = format->comp[0].depth};
    return planes;
}

static bool convert_to_planar(fp_plane_maker *maker, const AVFrame *frame, fp_error *error) {
    const int same_on_any_cpu = SWS_POINT | SWS_BITEXACT | SWS_ACCURATE_RND;
    fp_size size = {.width = frame->width, .height = frame->height};
    if (!provide_frame(&maker->converted, size, AV_PIX_FMT_YUV420P))
        return fp_out_of_memory(error);
    maker->scaler =
        sws_getCachedContext(maker->scaler, size.width, size.height, frame->format, size.width,
                             size.height, AV_PIX_FMT_YUV420P, same_on_any_cpu, NULL, NULL, NULL);
    if (!maker->scaler || !scale(maker->scaler, frame, maker->converted))
        return fail_to_convert(error);
    return true;
}

bool fp_make_planes(fp_plane_maker *maker, const AVFrame *frame, fp_planes *planes,
                    fp_error *error) {
    const AVPixFmtDescriptor *format = av_pix_fmt_desc_get(frame->format);
    if (is_planar_yuv(format)) {
        *planes = planes_of(frame);
        return true;
    }
    if (!convert_to_planar(maker, frame, error))
        return false;
    *planes = planes_of(maker->converted);
    /* Packed YUV keeps its range. Every other format comes out in limited range. */
    bool is_yuv = format->nb_components >= 3 && !(format->flags & AV_PIX_FMT_FLAG_RGB);
    planes->is_full_range = is_yuv && frame->color_range == AVCOL_RANGE_JPEG;
    return true;
}

void fp_plane_maker_free(fp_plane_maker *maker) {
    sws_freeContext(maker->scaler);
    av_frame_free(&maker->converted);
}
