#include "lib/video/planes.h"

#include <errno.h>
#include <libavutil/frame.h>
#include <libavutil/pixdesc.h>
#include <libswscale/swscale.h>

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

static bool allocate(fp_plane_maker *maker, const AVFrame *frame) {
    AVFrame *old = maker->converted;
    if (old && old->data[0] && old->width == frame->width && old->height == frame->height)
        return true;
    av_frame_free(&maker->converted);
    AVFrame *converted = maker->converted = av_frame_alloc();
    if (!converted)
        return false;
    converted->width = frame->width;
    converted->height = frame->height;
    converted->format = AV_PIX_FMT_YUV420P;
    return av_frame_get_buffer(converted, 0) >= 0;
}

static bool convert(fp_plane_maker *maker, const AVFrame *frame, fp_error *error) {
    const int same_on_any_cpu = SWS_POINT | SWS_BITEXACT | SWS_ACCURATE_RND;
    if (!allocate(maker, frame))
        return fp_out_of_memory(error);
    AVFrame *converted = maker->converted;
    maker->scaler = sws_getCachedContext(maker->scaler, frame->width, frame->height, frame->format,
                                         frame->width, frame->height, converted->format,
                                         same_on_any_cpu, NULL, NULL, NULL);
    if (maker->scaler &&
        sws_scale(maker->scaler, (const uint8_t *const *)frame->data, frame->linesize, 0,
                  frame->height, converted->data, converted->linesize) >= 0)
        return true;
    if (errno == ENOMEM)
        return fp_out_of_memory(error);
    return fp_fail(error, FP_UNSUPPORTED, "its pixel format cannot be converted");
}

bool fp_make_planes(fp_plane_maker *maker, const AVFrame *frame, fp_planes *planes,
                    fp_error *error) {
    const AVPixFmtDescriptor *format = av_pix_fmt_desc_get(frame->format);
    if (is_planar_yuv(format)) {
        *planes = planes_of(frame);
        return true;
    }
    if (!convert(maker, frame, error))
        return false;
    *planes = planes_of(maker->converted);
    /* Packed YUV keeps its range, and all else comes out in the limited one. */
    bool is_yuv = format->nb_components >= 3 && !(format->flags & AV_PIX_FMT_FLAG_RGB);
    planes->is_full_range = is_yuv && frame->color_range == AVCOL_RANGE_JPEG;
    return true;
}

void fp_plane_maker_free(fp_plane_maker *maker) {
    sws_freeContext(maker->scaler);
    av_frame_free(&maker->converted);
}
