#include "cli/pictures/encode.h"

#include <errno.h>
#include <libavcodec/avcodec.h>
#include <libavutil/imgutils.h>
#include <libavutil/opt.h>
#include <libswscale/swscale.h>
#include <stdio.h>

enum { PNG_EFFORT = 3, JPEG_QUANTIZER = 2 };

/* Converts RGB to JPEG's full-range BT.601. The chroma is not subsampled, so that odd sizes and
 * sharp edges of colour survive. */
static bool fill_jpeg_frame(const fp_image *image, AVFrame *frame) {
    struct SwsContext *scaler =
        sws_getContext(image->width, image->height, AV_PIX_FMT_RGB24, image->width, image->height,
                       frame->format, SWS_POINT | SWS_ACCURATE_RND, NULL, NULL, NULL);
    const uint8_t *const planes[4] = {image->pixels};
    const int strides[4] = {(int)image->stride};
    bool ok = scaler && sws_scale(scaler, planes, strides, 0, image->height, frame->data,
                                  frame->linesize) >= 0;
    sws_freeContext(scaler);
    return ok;
}

static bool encode(const fp_image *image, bool jpeg, AVCodecContext *context, AVFrame *frame,
                   AVPacket *packet) {
    context->width = frame->width = image->width;
    context->height = frame->height = image->height;
    frame->format = context->pix_fmt = jpeg ? AV_PIX_FMT_YUVJ444P : AV_PIX_FMT_RGB24;
    context->color_range = frame->color_range = AVCOL_RANGE_JPEG;
    context->time_base = (AVRational){1, 25};
    context->thread_count = 1;
    context->flags |= AV_CODEC_FLAG_BITEXACT;
    if (av_frame_get_buffer(frame, 0) < 0)
        return false;
    if (jpeg) {
        context->flags |= AV_CODEC_FLAG_QSCALE;
        context->global_quality = frame->quality = JPEG_QUANTIZER * FF_QP2LAMBDA;
        if (!fill_jpeg_frame(image, frame))
            return false;
    } else {
        context->compression_level = PNG_EFFORT;
        av_opt_set(context->priv_data, "pred", "up", 0);
        av_image_copy_plane(frame->data[0], frame->linesize[0], image->pixels, (int)image->stride,
                            image->width * 3, image->height);
    }
    if (avcodec_open2(context, NULL, NULL) < 0 || avcodec_send_frame(context, frame) < 0)
        return false;
    return avcodec_receive_packet(context, packet) >= 0;
}

bool fp_encode_image(const fp_image *image, bool jpeg, fp_buffer *out, fp_error *error) {
    errno = 0;
    const AVCodec *codec = avcodec_find_encoder(jpeg ? AV_CODEC_ID_MJPEG : AV_CODEC_ID_PNG);
    AVCodecContext *context = codec ? avcodec_alloc_context3(codec) : NULL;
    AVFrame *frame = av_frame_alloc();
    AVPacket *packet = av_packet_alloc();
    bool ok = context && frame && packet && encode(image, jpeg, context, frame, packet);
    bool out_of_memory = !ok && errno == ENOMEM;
    if (ok)
        fp_buffer_set(out, (fp_text){(const char *)packet->data, (size_t)packet->size});
    av_packet_free(&packet);
    av_frame_free(&frame);
    avcodec_free_context(&context);
    if (out_of_memory)
        return fp_out_of_memory(error);
    if (!ok)
        return fp_fail(error, FP_UNSUPPORTED, "this FFmpeg cannot encode a %dx%d %s", image->width,
                       image->height, jpeg ? "JPEG" : "PNG");
    return true;
}

void fp_npy_header(char header[FP_NPY_HEADER_SIZE], size_t count, int height, int width) {
    /* The magic string, the version, and in two bytes the length of the text that follows. */
    static const uint8_t start[] = {0x93, 'N', 'U', 'M', 'P', 'Y', 1, 0, FP_NPY_HEADER_SIZE - 10,
                                    0};
    memset(header, ' ', FP_NPY_HEADER_SIZE);
    memcpy(header, start, sizeof start);
    char *text = header + sizeof start;
    int size = snprintf(text, FP_NPY_HEADER_SIZE - sizeof start,
                        "{'descr': '|u1', 'fortran_order': False, 'shape': (%zu, %d, %d, 3), }",
                        count, height, width);
    text[size] = ' ';
    header[FP_NPY_HEADER_SIZE - 1] = '\n';
}
