#include "lib/video/scale/convert.h"

#include <errno.h>
#include <libavutil/frame.h>
#include <libavutil/pixdesc.h>
#include <libswscale/swscale.h>

/* Replaces *frame with one of this size and format, unless it has them already. */
static bool provide_frame(AVFrame **frame, fp_size size, enum AVPixelFormat format) {
    AVFrame *old = *frame;
    bool has_size = old && old->width == size.width && old->height == size.height;
    if (has_size && old->data[0] && old->format == format)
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

/* Makes libswscale's scaler from the frame to the converter's `whole`, unless it has that one. */
static bool prepare_swscale(fp_converter *converter, const AVFrame *frame, int flags,
                            fp_error *error) {
    const AVFrame *whole = converter->whole;
    const int job[] = {frame->width,           frame->height,           frame->format,
                       (int)frame->colorspace, (int)frame->color_range, whole->width,
                       whole->height,          whole->format,           flags};
    _Static_assert(sizeof job == sizeof converter->swscale_job, "they are compared");
    if (converter->swscale && !memcmp(job, converter->swscale_job, sizeof job))
        return true;
    memcpy(converter->swscale_job, job, sizeof job);
    sws_freeContext(converter->swscale);
    converter->swscale = sws_getContext(frame->width, frame->height, frame->format, whole->width,
                                        whole->height, whole->format, flags, NULL, NULL, NULL);
    if (!converter->swscale)
        return fail_to_convert(error);
    int *from, *to, full_range, full_output, brightness, contrast, saturation;
    if (sws_getColorspaceDetails(converter->swscale, &from, &full_range, &to, &full_output,
                                 &brightness, &contrast, &saturation) >= 0) {
        const int *matrix = fp_matrix_of(frame);
        if (frame->color_range != AVCOL_RANGE_UNSPECIFIED)
            full_range = frame->color_range == AVCOL_RANGE_JPEG;
        sws_setColorspaceDetails(converter->swscale, matrix, full_range, matrix, full_output,
                                 brightness, contrast, saturation);
    }
    return true;
}

/* Has libswscale turn the frame into the converter's `whole`. */
static bool convert_whole(fp_converter *converter, const AVFrame *frame, fp_size size,
                          enum AVPixelFormat format, int flags, fp_error *error) {
    errno = 0;
    if (!provide_frame(&converter->whole, size, format))
        return fp_out_of_memory(error);
    if (!prepare_swscale(converter, frame, flags, error))
        return false;
    return scale(converter->swscale, frame, converter->whole) || fail_to_convert(error);
}

/* A way through packed RGB: the top left pixel, and the bytes to the right and down. */
typedef struct {
    const uint8_t *corner;
    ptrdiff_t right, down;
} walk;

/* The way through the scaled frame that mirrors, rotates, crops and flips it, in that order. */
static walk walk_of(const AVFrame *scaled, const fp_geometry *g) {
    ptrdiff_t row = g->is_mirrored ? -scaled->linesize[0] : scaled->linesize[0];
    const ptrdiff_t rights[] = {3, -row, -3, row}, downs[] = {row, 3, -row, -3};
    ptrdiff_t right = rights[g->rotation / 90], down = downs[g->rotation / 90];
    const uint8_t *corner = scaled->data[0] - FP_MIN(right, 0) * (g->scaled.width - 1) -
                            FP_MIN(down, 0) * (g->scaled.height - 1);
    int left = g->flip ? g->kept.left + g->kept.width - 1 : g->kept.left;
    return (walk){.corner = corner + left * right + g->kept.top * down,
                  .right = g->flip ? -right : right,
                  .down = down};
}

static void copy_packed_row(const uint8_t *from, ptrdiff_t step, int width, uint8_t *to) {
    if (step == 3)
        memcpy(to, from, (size_t)width * 3);
    else
        for (int x = 0; x < width; x++, to += 3)
            memcpy(to, from + x * step, 3);
}

static void copy_planar_row(const uint8_t *from, ptrdiff_t step, int width, fp_canvas to) {
    uint8_t *red = to.pixels, *green = red + to.plane_step, *blue = green + to.plane_step;
    for (int x = 0; x < width; x++) {
        const uint8_t *pixel = from + x * step;
        red[x] = pixel[0];
        green[x] = pixel[1];
        blue[x] = pixel[2];
    }
}

/* The flags are the ffmpeg command's defaults, so that both give the same pixels. */
static bool scale_whole(fp_converter *converter, const AVFrame *frame, const fp_geometry *geometry,
                        fp_canvas canvas, fp_error *error) {
    fp_size size = fp_rotate_size(geometry->scaled, geometry->rotation);
    if (!convert_whole(converter, frame, size, AV_PIX_FMT_RGB24, SWS_BICUBIC, error))
        return false;
    walk from = walk_of(converter->whole, geometry);
    int width = geometry->kept.width;
    for (int y = 0; y < geometry->kept.height; y++) {
        if (canvas.plane_step)
            copy_planar_row(from.corner + y * from.down, from.right, width, canvas);
        else
            copy_packed_row(from.corner + y * from.down, from.right, width, canvas.pixels);
        canvas.pixels += canvas.plane_step ? width : 3 * width;
    }
    return true;
}

/* The frame in a format that our scaler reads, or NULL. */
static const AVFrame *make_planar(fp_converter *converter, const AVFrame *frame, fp_error *error) {
    const int same_on_any_cpu = SWS_BICUBIC | SWS_BITEXACT | SWS_ACCURATE_RND;
    if (fp_is_planar_yuv(frame))
        return frame;
    fp_size size = {.width = frame->width, .height = frame->height};
    if (!convert_whole(converter, frame, size, AV_PIX_FMT_GBRP, same_on_any_cpu, error))
        return NULL;
    return converter->whole;
}

static bool scale_box(fp_converter *converter, const AVFrame *frame, const fp_geometry *geometry,
                      fp_canvas canvas, fp_error *error) {
    frame = make_planar(converter, frame, error);
    if (!frame)
        return false;
    return fp_scale(&converter->scaler, frame, geometry, canvas) || fp_out_of_memory(error);
}

bool fp_convert(fp_converter *converter, const AVFrame *frame, const fp_geometry *geometry,
                fp_canvas canvas, fp_error *error) {
    if (geometry->scaling == FP_WHOLE_BICUBIC)
        return scale_whole(converter, frame, geometry, canvas, error);
    return scale_box(converter, frame, geometry, canvas, error);
}

void fp_converter_free(fp_converter *converter) {
    sws_freeContext(converter->swscale);
    av_frame_free(&converter->whole);
    fp_scaler_free(&converter->scaler);
    fp_scaler_free(&converter->chroma_scaler);
    *converter = (fp_converter){0};
}

/* To YUV -------------------------------------------------------------------------------------- */

static bool same_matrix(const int *a, const int *b) {
    return !memcmp(a, b, 4 * sizeof(int));
}

/* Players guess the matrix of an untagged video from its size, so a copy names BT.601, which is
 * what fp_matrix_of takes for anything that libswscale does not know. */
static enum AVColorSpace matrix_tag_of(const AVFrame *frame) {
    bool is_usual = same_matrix(fp_matrix_of(frame), sws_getCoefficients(SWS_CS_ITU601));
    return is_usual ? AVCOL_SPC_SMPTE170M : frame->colorspace;
}

AVFrame *fp_new_yuv_picture(fp_size size, const AVFrame *like) {
    enum { OVERREAD = 64 }; /* by an encoder's vector code */
    size_t area = (size_t)size.width * (size_t)size.height;
    AVFrame *picture = av_frame_alloc();
    if (picture)
        picture->buf[0] = av_buffer_alloc(area * 3 / 2 + OVERREAD);
    if (!picture || !picture->buf[0]) {
        av_frame_free(&picture);
        return NULL;
    }
    picture->format = AV_PIX_FMT_YUV420P;
    picture->width = picture->linesize[0] = size.width;
    picture->height = size.height;
    picture->linesize[1] = picture->linesize[2] = size.width / 2;
    picture->data[0] = picture->buf[0]->data;
    picture->data[1] = picture->data[0] + area;
    picture->data[2] = picture->data[1] + area / 4;
    picture->colorspace = matrix_tag_of(like);
    picture->color_primaries = like->color_primaries;
    picture->color_trc = like->color_trc;
    picture->color_range = AVCOL_RANGE_MPEG;
    picture->chroma_location = like->chroma_location;
    return picture;
}

/* Whether the picture is the whole frame as it was decoded. */
static bool is_unchanged(const AVFrame *frame, const fp_geometry *g, const AVFrame *picture) {
    fp_rect whole = {.width = frame->width, .height = frame->height};
    bool has_colours = frame->format == picture->format && frame->color_range != AVCOL_RANGE_JPEG &&
                       same_matrix(fp_matrix_of(frame), fp_matrix_of(picture));
    bool is_turned = g->rotation || g->is_mirrored || g->flip;
    fp_rect upright = {.width = g->upright.width, .height = g->upright.height};
    fp_rect scaled = {.width = g->scaled.width, .height = g->scaled.height};
    bool has_size = fp_same_rect(upright, whole) && fp_same_rect(g->box, whole) &&
                    fp_same_rect(scaled, whole) && fp_same_rect(g->kept, whole);
    return has_colours && has_size && !is_turned;
}

bool fp_convert_to_yuv(fp_converter *converter, const AVFrame *frame, const fp_geometry *geometry,
                       AVFrame *picture, fp_error *error) {
    frame = make_planar(converter, frame, error);
    if (!frame)
        return false;
    picture->chroma_location = fp_scaled_chroma_location(frame, geometry);
    if (is_unchanged(frame, geometry, picture))
        return av_frame_copy(picture, frame) >= 0 || fail_to_convert(error);
    const int *matrix = fp_matrix_of(picture);
    size_t area = (size_t)picture->width * (size_t)picture->height;
    fp_canvas luma = {.pixels = picture->data[0], .plane_step = area};
    fp_canvas chroma = {.pixels = picture->data[1], .plane_step = area / 4};
    if (!fp_scale_to_yuv(&converter->scaler, frame, geometry, FP_TO_LUMA, matrix, luma))
        return fp_out_of_memory(error);
    if (!fp_scale_to_yuv(&converter->chroma_scaler, frame, geometry, FP_TO_CHROMA, matrix, chroma))
        return fp_out_of_memory(error);
    return true;
}

/* To planes ----------------------------------------------------------------------------------- */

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
    if (fp_is_planar_yuv(frame)) {
        *planes = fp_planes_of(frame);
        return true;
    }
    if (!convert_to_planar(maker, frame, error))
        return false;
    *planes = fp_planes_of(maker->converted);
    /* Packed YUV keeps its range. Every other format comes out in limited range. */
    const AVPixFmtDescriptor *format = av_pix_fmt_desc_get(frame->format);
    bool is_yuv = format->nb_components >= 3 && !(format->flags & AV_PIX_FMT_FLAG_RGB);
    planes->is_full_range = is_yuv && frame->color_range == AVCOL_RANGE_JPEG;
    return true;
}

void fp_plane_maker_free(fp_plane_maker *maker) {
    sws_freeContext(maker->scaler);
    av_frame_free(&maker->converted);
}
