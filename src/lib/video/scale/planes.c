#include "lib/video/scale/planes.h"

#include <libavutil/frame.h>
#include <libavutil/pixdesc.h>
#include <libswscale/swscale.h>

bool fp_is_planar_yuv(const AVFrame *frame) {
    const AVPixFmtDescriptor *format = av_pix_fmt_desc_get(frame->format);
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

static fp_plane plane_of(const AVFrame *frame, const AVPixFmtDescriptor *format, int component) {
    int plane = format->comp[component].plane;
    return (fp_plane){.data = frame->data[plane],
                      .stride = frame->linesize[plane],
                      .width = AV_CEIL_RSHIFT(frame->width, component ? format->log2_chroma_w : 0),
                      .height =
                          AV_CEIL_RSHIFT(frame->height, component ? format->log2_chroma_h : 0),
                      .depth = format->comp[0].depth};
}

fp_planes fp_planes_of(const AVFrame *frame) {
    const AVPixFmtDescriptor *format = av_pix_fmt_desc_get(frame->format);
    fp_planes planes = {.luma = plane_of(frame, format, 0),
                        .is_full_range = is_full_range(frame, format)};
    for (int i = 0; i < 2 && format->nb_components >= 3; i++)
        planes.chroma[i] = plane_of(frame, format, i + 1);
    return planes;
}

const int *fp_matrix_of(const AVFrame *frame) {
    /* For YUV that is tagged as RGB, libswscale would take BT.709. */
    bool is_tagged = frame->colorspace != AVCOL_SPC_RGB;
    return sws_getCoefficients(is_tagged ? (int)frame->colorspace : SWS_CS_DEFAULT);
}
