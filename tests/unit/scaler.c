/* Our scaler, on random frames and geometries. */
#include <libavutil/frame.h>
#include <libavutil/imgutils.h>
#include <libavutil/pixdesc.h>

#include "lib/sampler/rng.h"
#include "lib/video/scale/convert.h"
#include "suites.h"

static const enum AVPixelFormat formats[] = {
    AV_PIX_FMT_YUV420P,   AV_PIX_FMT_YUV410P,   AV_PIX_FMT_YUVJ444P, AV_PIX_FMT_YUV420P10,
    AV_PIX_FMT_YUV422P12, AV_PIX_FMT_YUV444P16, AV_PIX_FMT_GRAY8,    AV_PIX_FMT_GBRP};

static int below(fp_rng *rng, int end) {
    return (int)fp_rng_below(rng, end);
}

/* Many samples are the lowest or the highest level, which is where sums could overflow. */
static void fill_row(fp_rng *rng, uint8_t *row, int bytes, int depth) {
    int highest = (1 << depth) - 1, step = depth > 8 ? 2 : 1;
    for (int x = 0; x < bytes; x += step) {
        uint16_t sample = (uint16_t)(below(rng, 2) ? below(rng, 2) * highest : below(rng, highest));
        if (depth > 8)
            memcpy(row + x, &sample, sizeof sample);
        else
            row[x] = (uint8_t)sample;
    }
}

static AVFrame *random_frame(fp_rng *rng, enum AVPixelFormat format) {
    AVFrame *frame = av_frame_alloc();
    frame->format = format;
    frame->width = 1 + below(rng, 150);
    frame->height = 1 + below(rng, 150);
    frame->chroma_location = below(rng, AVCHROMA_LOC_NB);
    frame->color_range = below(rng, AVCOL_RANGE_NB);
    frame->colorspace = below(rng, AVCOL_SPC_NB);
    ck_assert(av_frame_get_buffer(frame, 0) >= 0);
    const AVPixFmtDescriptor *layout = av_pix_fmt_desc_get(format);
    for (int plane = 0; plane < layout->nb_components; plane++) {
        int rows = AV_CEIL_RSHIFT(frame->height, plane ? layout->log2_chroma_h : 0);
        for (ptrdiff_t y = 0; y < rows; y++)
            fill_row(rng, frame->data[plane] + y * frame->linesize[plane],
                     av_image_get_linesize(format, frame->width, plane), layout->comp[0].depth);
    }
    return frame;
}

static fp_rect random_part(fp_rng *rng, fp_size whole) {
    fp_rect part;
    part.left = below(rng, whole.width);
    part.top = below(rng, whole.height);
    part.width = 1 + below(rng, whole.width - part.left);
    part.height = 1 + below(rng, whole.height - part.top);
    return part;
}

static fp_geometry random_geometry(fp_rng *rng, const AVFrame *frame) {
    fp_geometry geometry;
    geometry.is_mirrored = below(rng, 2);
    geometry.rotation = 90 * below(rng, 4);
    geometry.upright = fp_rotate_size((fp_size){frame->width, frame->height}, geometry.rotation);
    geometry.box = random_part(rng, geometry.upright);
    geometry.scaling = below(rng, 2) ? FP_BOX_BILINEAR : FP_BOX_BICUBIC;
    geometry.scaled.width = 1 + below(rng, below(rng, 2) ? 200 : 8);
    geometry.scaled.height = 1 + below(rng, below(rng, 2) ? 200 : 8);
    geometry.kept = random_part(rng, geometry.scaled);
    geometry.flip = below(rng, 2);
    return geometry;
}

/* The two canvases start with different bytes, so this also finds a pixel that was not written. */
START_TEST(plain_and_vector_kernels_give_the_same_bytes) {
    fp_rng rng;
    fp_rng_seed(&rng, (uint64_t)_i, 0, fp_text_of("scaler"));
    fp_scaler plain = {.kernels = &fp_plain_kernels}, fastest = {0};
    for (int round = 0; round < 150; round++) {
        AVFrame *frame = random_frame(&rng, formats[_i]);
        fp_geometry geometry = random_geometry(&rng, frame);
        size_t area = (size_t)geometry.kept.width * (size_t)geometry.kept.height;
        size_t plane_step = below(&rng, 2) ? area : 0;
        fp_canvas wanted = {.pixels = calloc(area, 3), .plane_step = plane_step};
        fp_canvas found = {.pixels = malloc(area * 3), .plane_step = plane_step};
        ck_assert(wanted.pixels && found.pixels);
        memset(found.pixels, 0xff, area * 3);
        ck_assert(fp_scale(&plain, frame, &geometry, wanted));
        ck_assert(fp_scale(&fastest, frame, &geometry, found));
        ck_assert_msg(!memcmp(found.pixels, wanted.pixels, area * 3), "round %d", round);
        free(wanted.pixels);
        free(found.pixels);
        av_frame_free(&frame);
    }
    fp_scaler_free(&plain);
    fp_scaler_free(&fastest);
}
END_TEST

static fp_geometry with_even_sides(fp_geometry geometry) {
    geometry.scaled = (fp_size){2 * geometry.scaled.width, 2 * geometry.scaled.height};
    geometry.kept.width *= 2;
    geometry.kept.height *= 2;
    return geometry;
}

START_TEST(they_give_the_same_yuv_too) {
    fp_rng rng;
    fp_rng_seed(&rng, (uint64_t)_i, 0, fp_text_of("yuv"));
    fp_converter fastest = {0};
    fp_converter plain = {.scaler.kernels = &fp_plain_kernels,
                          .chroma_scaler.kernels = &fp_plain_kernels};
    for (int round = 0; round < 50; round++) {
        AVFrame *frame = random_frame(&rng, formats[_i]);
        fp_geometry geometry = with_even_sides(random_geometry(&rng, frame));
        fp_size size = {geometry.kept.width, geometry.kept.height};
        size_t bytes = (size_t)size.width * (size_t)size.height * 3 / 2;
        AVFrame *wanted = fp_new_yuv_picture(size, frame), *found = fp_new_yuv_picture(size, frame);
        ck_assert(wanted && found);
        memset(wanted->data[0], 0, bytes);
        memset(found->data[0], 0xff, bytes);
        fp_error error;
        ck_assert(fp_convert_to_yuv(&plain, frame, &geometry, wanted, &error));
        ck_assert(fp_convert_to_yuv(&fastest, frame, &geometry, found, &error));
        ck_assert_msg(!memcmp(found->data[0], wanted->data[0], bytes), "round %d", round);
        av_frame_free(&wanted);
        av_frame_free(&found);
        av_frame_free(&frame);
    }
    fp_converter_free(&plain);
    fp_converter_free(&fastest);
}
END_TEST

TCase *fp_scaler_tests(void) {
    TCase *tests = tcase_create("scaler");
    tcase_add_loop_test(tests, plain_and_vector_kernels_give_the_same_bytes, 0, FP_COUNT(formats));
    tcase_add_loop_test(tests, they_give_the_same_yuv_too, 0, FP_COUNT(formats));
    return tests;
}
