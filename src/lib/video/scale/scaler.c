#include "lib/video/scale/scaler.h"

#include <libavutil/frame.h>
#include <libavutil/pixdesc.h>
#include <math.h>

/* Colours ------------------------------------------------------------------------------------- */

/* A channel is its offset, plus each plane's gain times the distance of its sample from its zero.
 * All are in levels of 8 bits. */
typedef struct {
    double gains[3][3], zeros[3], offsets[3];
} exact_mix;

static fp_colour_mix round_mix(const exact_mix *exact) {
    fp_colour_mix mix;
    for (int channel = 0; channel < 3; channel++) {
        double offset = exact->offsets[channel] + 0.5; /* so that the kernel's last shift rounds */
        for (int plane = 0; plane < 3; plane++) {
            double gain = exact->gains[channel][plane];
            mix.gains[channel][plane] = (int16_t)lrint(gain * (1 << FP_GAIN_BITS));
            offset -= gain * exact->zeros[plane];
        }
        mix.offsets[channel] = (int16_t)lrint(offset * (1 << FP_MIX_BITS));
    }
    return mix;
}

static exact_mix mix_to_rgb(const AVFrame *frame) {
    if (frame->format == AV_PIX_FMT_GBRP)
        return (exact_mix){.gains = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};

    /* The distance from black to white. In full range it grows with the depth: 1023 is 255.75. */
    fp_planes planes = fp_planes_of(frame);
    double full_span = 256 - ldexp(1, 8 - planes.luma.depth);
    double y = 255 / (planes.is_full_range ? full_span : 219);
    double scale = planes.is_full_range ? 224 / full_span : 1;
    scale = planes.chroma[0].data ? scale / (1 << 16) : 0;
    const int *matrix = fp_matrix_of(frame);
    return (exact_mix){.gains = {{y, 0, scale * matrix[0]},
                                 {y, -scale * matrix[2], -scale * matrix[3]},
                                 {y, scale * matrix[1], 0}},
                       .zeros = {planes.is_full_range ? 0 : 16, 128, 128}};
}

/* Follows the mix to RGB by the exact inverse of `matrix`. For a frame that has that matrix, each
 * channel then depends on one plane alone. The channels are Y, or U and V. */
static exact_mix mix_to_yuv(const AVFrame *frame, fp_scale_target target, const int *matrix) {
    exact_mix rgb = mix_to_rgb(frame), yuv = {0};
    double red_share = (double)matrix[3] / matrix[0], blue_share = (double)matrix[2] / matrix[1];
    for (int plane = 0; plane < 3; plane++) {
        double red = rgb.gains[0][plane], green = rgb.gains[1][plane], blue = rgb.gains[2][plane];
        double grey = (red * red_share + green + blue * blue_share) / (red_share + 1 + blue_share);
        yuv.zeros[plane] = rgb.zeros[plane];
        if (target == FP_TO_LUMA) {
            yuv.gains[0][plane] = grey * 219 / 255;
        } else {
            yuv.gains[0][plane] = (blue - grey) * (1 << 16) / matrix[1];
            yuv.gains[1][plane] = (red - grey) * (1 << 16) / matrix[0];
        }
    }
    yuv.offsets[0] = target == FP_TO_LUMA ? 16 : 128;
    yuv.offsets[1] = 128;
    return yuv;
}

static int count_channels(const fp_scaler *scaler) {
    static const int counts[] = {[FP_TO_RGB] = 3, [FP_TO_LUMA] = 1, [FP_TO_CHROMA] = 2};
    return counts[scaler->target];
}

/* Weights ------------------------------------------------------------------------------------- */

/* One side of a geometry: its widths and lefts, or its heights and tops. */
typedef struct {
    int upright, box_start, box_length, scaled, kept_start, kept_length;
    bool is_flipped;
} side;

static side width_of(const fp_geometry *g) {
    return (side){.upright = g->upright.width,
                  .box_start = g->box.left,
                  .box_length = g->box.width,
                  .scaled = g->scaled.width,
                  .kept_start = g->kept.left,
                  .kept_length = g->kept.width,
                  .is_flipped = g->flip};
}

static side height_of(const fp_geometry *g) {
    return (side){.upright = g->upright.height,
                  .box_start = g->box.top,
                  .box_length = g->box.height,
                  .scaled = g->scaled.height,
                  .kept_start = g->kept.top,
                  .kept_length = g->kept.height};
}

/* The frame's axis that shows as this side, perhaps backwards. If the video changes its size,
 * `coded` differs from the side's length, and the box covers the same share of the frame. */
static fp_axis axis_of(side s, int coded, bool runs_backwards, fp_scaling scaling) {
    if (runs_backwards) {
        s.box_start = s.upright - s.box_start - s.box_length;
        s.kept_start = s.scaled - s.kept_start - s.kept_length;
    }
    return (fp_axis){.start = (double)s.box_start * coded / s.upright,
                     .end = (double)(s.box_start + s.box_length) * coded / s.upright,
                     .scaled = s.scaled,
                     .first = s.kept_start,
                     .count = s.kept_length,
                     .is_reversed = runs_backwards != s.is_flipped,
                     .is_cubic = scaling == FP_BOX_BICUBIC};
}

static bool is_sideways(const fp_geometry *geometry) {
    return geometry->rotation % 180;
}

static bool runs_backwards_across(const fp_geometry *g) {
    return g->rotation == 180 || g->rotation == 270;
}

static bool runs_backwards_down(const fp_geometry *g) {
    return (g->rotation == 90 || g->rotation == 180) != g->is_mirrored;
}

/* Each is -1 if a chroma sample lies on the first of the pixels that share it, 1 if on the last,
 * and 0 if in their middle. */
typedef struct {
    int across, down;
} chroma_lean;

static const chroma_lean leans[AVCHROMA_LOC_NB] = {[AVCHROMA_LOC_LEFT] = {-1, 0},
                                                   [AVCHROMA_LOC_TOPLEFT] = {-1, -1},
                                                   [AVCHROMA_LOC_TOP] = {0, -1},
                                                   [AVCHROMA_LOC_BOTTOMLEFT] = {-1, 1},
                                                   [AVCHROMA_LOC_BOTTOM] = {0, 1}};

static chroma_lean lean_of(const AVFrame *frame) {
    const AVPixFmtDescriptor *format = av_pix_fmt_desc_get(frame->format);
    unsigned place = frame->chroma_location;
    chroma_lean lean = leans[place < FP_COUNT(leans) ? place : AVCHROMA_LOC_UNSPECIFIED];
    return (chroma_lean){.across = format->log2_chroma_w ? lean.across : 0,
                         .down = format->log2_chroma_h ? lean.down : 0};
}

int fp_scaled_chroma_location(const AVFrame *frame, const fp_geometry *geometry) {
    chroma_lean coded = lean_of(frame);
    int across = runs_backwards_across(geometry) ? -coded.across : coded.across;
    int down = runs_backwards_down(geometry) ? -coded.down : coded.down;
    chroma_lean shown = {.across = FP_MIN(is_sideways(geometry) ? down : across, 0),
                         .down = is_sideways(geometry) ? across : down};
    int place = AVCHROMA_LOC_LEFT;
    while (leans[place].across != shown.across || leans[place].down != shown.down)
        place++;
    return place;
}

static fp_sample_grid grid_of(int pixels, int shift, int lean) {
    int spacing = 1 << shift;
    return (fp_sample_grid){.count = AV_CEIL_RSHIFT(pixels, shift),
                            .shift = shift,
                            .offset_halves = lean * (spacing - 1)};
}

/* Weights for half as many samples as the axis has pixels. They are found among the plane's own
 * samples, so chroma that is not scaled stays as it is. */
static bool make_chroma_weights(fp_weights *weights, const fp_axis *axis, fp_sample_grid grid,
                                int lean) {
    double step = (axis->end - axis->start) / axis->scaled;
    double start = axis->start + step * (axis->first + lean / 2.0) - grid.offset_halves / 2.0;
    fp_axis halved = {.start = ldexp(start, -grid.shift),
                      .end = ldexp(start + step * axis->count, -grid.shift),
                      .scaled = axis->count / 2,
                      .count = axis->count / 2,
                      .is_reversed = axis->is_reversed,
                      .is_cubic = axis->is_cubic};
    return fp_weights_make(weights, &halved, (fp_sample_grid){.count = grid.count});
}

static bool make_axis_weights(const fp_scaler *scaler, fp_weights *weights, const fp_axis *axis,
                              fp_sample_grid grid, int lean) {
    if (scaler->target == FP_TO_CHROMA)
        return make_chroma_weights(weights, axis, grid, lean);
    return fp_weights_make(weights, axis, grid);
}

static bool make_weights(fp_scaler *scaler, const AVFrame *frame) {
    const fp_geometry *g = &scaler->geometry;
    fp_axis across = axis_of(is_sideways(g) ? height_of(g) : width_of(g), frame->width,
                             runs_backwards_across(g), g->scaling);
    fp_axis down = axis_of(is_sideways(g) ? width_of(g) : height_of(g), frame->height,
                           runs_backwards_down(g), g->scaling);

    const AVPixFmtDescriptor *format = av_pix_fmt_desc_get(frame->format);
    chroma_lean lean = lean_of(frame);
    for (int chroma = 0; chroma < 2; chroma++) {
        fp_sample_grid columns = grid_of(frame->width, chroma * format->log2_chroma_w, lean.across);
        fp_sample_grid rows = grid_of(frame->height, chroma * format->log2_chroma_h, lean.down);
        if (!make_axis_weights(scaler, &scaler->across[chroma], &across, columns, lean.across))
            return false;
        if (!make_axis_weights(scaler, &scaler->down[chroma], &down, rows, lean.down))
            return false;
    }
    return true;
}

static bool allocate_band(fp_scaler *scaler) {
    const size_t column_bytes = FP_BAND * sizeof(int16_t);
    int widest = FP_MAX(scaler->across[0].sample_count, scaler->across[1].sample_count);
    size_t made = (size_t)scaler->across[0].count * FP_BAND;
    size_t read = (size_t)fp_band_stride(widest) * FP_BAND;
    scaler->memory = calloc(FP_BAND + 2 * read + 6 * made, sizeof(int16_t));
    if (!scaler->memory)
        return false;
    /* No column then lies across two lines of the cache. */
    size_t to_aligned = -(uintptr_t)scaler->memory % column_bytes / sizeof(int16_t);
    scaler->rows = scaler->memory + to_aligned;
    scaler->columns = scaler->rows + read;
    for (size_t i = 0; i < 3; i++)
        scaler->planes[i] = scaler->columns + read + i * made;
    scaler->rgb = (uint8_t *)(scaler->planes[2] + made);
    scaler->rgb_rows = scaler->rgb + 3 * made;
    return true;
}

static bool prepare(fp_scaler *scaler, const AVFrame *frame, const fp_geometry *geometry,
                    fp_scale_target target) {
    const int format[] = {frame->width, frame->height, frame->format, (int)frame->chroma_location};
    if (scaler->memory && !memcmp(format, scaler->frame_format, sizeof format) &&
        target == scaler->target && fp_same_geometry(geometry, &scaler->geometry))
        return true;
    free(scaler->memory);
    scaler->memory = NULL;
    memcpy(scaler->frame_format, format, sizeof format);
    scaler->geometry = *geometry;
    scaler->target = target;
    if (!scaler->kernels)
        scaler->kernels = fp_fastest_kernels();
    return make_weights(scaler, frame) && allocate_band(scaler);
}

/* Bands --------------------------------------------------------------------------------------- */

static void scale_plane(const fp_scaler *scaler, const fp_plane *plane, int number, fp_band band) {
    const fp_weights *across = &scaler->across[number > 0], *down = &scaler->down[number > 0];
    fp_samples samples = {.first = plane->data + down->first_sample * plane->stride +
                                   across->first_sample * (plane->depth > 8 ? 2 : 1),
                          .stride = plane->stride,
                          .width = across->sample_count,
                          .depth = plane->depth};
    scaler->kernels->blend_rows(&samples, down, band, scaler->rows);
    scaler->kernels->rows_to_columns(scaler->rows, fp_band_stride(samples.width), scaler->columns);
    scaler->kernels->blend_columns(scaler->columns, across, scaler->planes[number]);
}

/* For a picture that is not turned sideways. Columns in the order red, green, blue, red and so on
 * turn into rows of packed pixels. */
static void write_as_rows(const fp_scaler *scaler, const fp_colour_mix *mix, fp_band band,
                          fp_canvas canvas) {
    int width = scaler->across[0].count;
    int planes = canvas.plane_step ? count_channels(scaler) : 1;
    int pixel_size = canvas.plane_step ? 1 : 3, row_size = width * pixel_size;
    size_t plane_size = (size_t)row_size * FP_BAND;
    fp_rgb_columns rgb = {.first = scaler->rgb,
                          .column_step = FP_BAND * (size_t)pixel_size,
                          .channel_step = canvas.plane_step ? plane_size : FP_BAND};
    scaler->kernels->mix_colours(scaler->planes, width, mix, rgb);
    uint8_t *rows = canvas.pixels + (size_t)band.top * (size_t)row_size;
    /* The canvas is not in the cache, and one long copy fills it faster than many short stores. */
    for (size_t i = 0; i < (size_t)planes; i++) {
        scaler->kernels->columns_to_rows(scaler->rgb + i * plane_size, row_size, scaler->rgb_rows);
        memcpy(rows + i * canvas.plane_step, scaler->rgb_rows,
               (size_t)row_size * (size_t)band.height);
    }
}

/* For a picture that is turned sideways: each column is a part of one of its rows. */
static void write_as_columns(const fp_scaler *scaler, const fp_colour_mix *mix, fp_band band,
                             fp_canvas canvas) {
    int height = scaler->across[0].count, width = scaler->down[0].count;
    fp_rgb_columns rgb = {
        .first = scaler->rgb, .column_step = (size_t)3 * FP_BAND, .channel_step = FP_BAND};
    scaler->kernels->mix_colours(scaler->planes, height, mix, rgb);
    size_t pixel_step = canvas.plane_step ? 1 : 3, channel_step = FP_MAX(canvas.plane_step, 1);
    int channels = count_channels(scaler);
    for (size_t y = 0; y < (size_t)height; y++) {
        const uint8_t *column = scaler->rgb + y * rgb.column_step;
        uint8_t *to = canvas.pixels + (y * (size_t)width + (size_t)band.top) * pixel_step;
        for (int channel = 0; channel < channels; channel++, column += FP_BAND, to += channel_step)
            for (size_t x = 0; x < (size_t)band.height; x++)
                to[x * pixel_step] = column[x];
    }
}

static bool needs_plane(const fp_colour_mix *mix, int plane) {
    return mix->gains[0][plane] || mix->gains[1][plane] || mix->gains[2][plane];
}

static void scale_bands(const fp_scaler *scaler, const AVFrame *frame, const exact_mix *exact,
                        fp_canvas canvas) {
    fp_planes planes = fp_planes_of(frame);
    fp_colour_mix mix = round_mix(exact);
    int height = scaler->down[0].count;
    for (int top = 0; top < height; top += FP_BAND) {
        fp_band band = {.top = top, .height = FP_MIN(height - top, FP_BAND)};
        for (int plane = 0; plane < 3; plane++)
            if (needs_plane(&mix, plane))
                scale_plane(scaler, plane ? &planes.chroma[plane - 1] : &planes.luma, plane, band);
        if (is_sideways(&scaler->geometry))
            write_as_columns(scaler, &mix, band, canvas);
        else
            write_as_rows(scaler, &mix, band, canvas);
    }
}

bool fp_scale(fp_scaler *scaler, const AVFrame *frame, const fp_geometry *geometry,
              fp_canvas canvas) {
    if (!prepare(scaler, frame, geometry, FP_TO_RGB))
        return false;
    exact_mix mix = mix_to_rgb(frame);
    scale_bands(scaler, frame, &mix, canvas);
    return true;
}

bool fp_scale_to_yuv(fp_scaler *scaler, const AVFrame *frame, const fp_geometry *geometry,
                     fp_scale_target target, const int *matrix, fp_canvas canvas) {
    if (!prepare(scaler, frame, geometry, target))
        return false;
    exact_mix mix = mix_to_yuv(frame, target, matrix);
    scale_bands(scaler, frame, &mix, canvas);
    return true;
}

void fp_scaler_free(fp_scaler *scaler) {
    for (int i = 0; i < 2; i++) {
        fp_weights_free(&scaler->across[i]);
        fp_weights_free(&scaler->down[i]);
    }
    free(scaler->memory);
    *scaler = (fp_scaler){0};
}
