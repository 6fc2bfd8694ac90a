#include "lib/video/scale/scaler.h"

#include <libavutil/frame.h>
#include <libavutil/pixdesc.h>
#include <math.h>

/* Colours ------------------------------------------------------------------------------------- */

/* A channel is the sum of each plane's gain times the distance of its sample from its zero. Both
 * are in levels of 8 bits. */
static fp_colour_mix round_mix(const double gains[3][3], const double zeros[3]) {
    fp_colour_mix mix;
    for (int channel = 0; channel < 3; channel++) {
        double offset = 0.5; /* so that the kernel's last shift rounds */
        for (int plane = 0; plane < 3; plane++) {
            double gain = gains[channel][plane];
            mix.gains[channel][plane] = (int16_t)lrint(gain * (1 << FP_GAIN_BITS));
            offset -= gain * zeros[plane];
        }
        mix.offsets[channel] = (int16_t)lrint(offset * (1 << FP_MIX_BITS));
    }
    return mix;
}

static fp_colour_mix mix_of(const AVFrame *frame, const fp_planes *planes) {
    if (frame->format == AV_PIX_FMT_GBRP)
        return round_mix((const double[3][3]){{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}, (double[3]){0});

    /* The distance from black to white. In full range it grows with the depth: 1023 is 255.75. */
    double full_span = 256 - ldexp(1, 8 - planes->luma.depth);
    double y = 255 / (planes->is_full_range ? full_span : 219);
    double scale = planes->is_full_range ? 224 / full_span : 1;
    scale = planes->chroma[0].data ? scale / (1 << 16) : 0;
    const int *matrix = fp_matrix_of(frame);
    const double gains[3][3] = {{y, 0, scale * matrix[0]},
                                {y, -scale * matrix[2], -scale * matrix[3]},
                                {y, scale * matrix[1], 0}};
    return round_mix(gains, (double[3]){planes->is_full_range ? 0 : 16, 128, 128});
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

/* `lean` is -1 if a sample lies on the first of the pixels that share it, 1 if on the last, and 0
 * if in their middle. */
static fp_sample_grid grid_of(int pixels, int shift, int lean) {
    int spacing = 1 << shift;
    return (fp_sample_grid){.count = AV_CEIL_RSHIFT(pixels, shift),
                            .shift = shift,
                            .offset_halves = lean * (spacing - 1)};
}

static bool make_weights(fp_scaler *scaler, const AVFrame *frame) {
    static const struct {
        int across, down;
    } leans[AVCHROMA_LOC_NB] = {[AVCHROMA_LOC_LEFT] = {-1, 0},
                                [AVCHROMA_LOC_TOPLEFT] = {-1, -1},
                                [AVCHROMA_LOC_TOP] = {0, -1},
                                [AVCHROMA_LOC_BOTTOMLEFT] = {-1, 1},
                                [AVCHROMA_LOC_BOTTOM] = {0, 1}};
    const fp_geometry *g = &scaler->geometry;
    bool across_runs_backwards = g->rotation == 180 || g->rotation == 270;
    bool down_runs_backwards = (g->rotation == 90 || g->rotation == 180) != g->is_mirrored;
    fp_axis across = axis_of(is_sideways(g) ? height_of(g) : width_of(g), frame->width,
                             across_runs_backwards, g->scaling);
    fp_axis down = axis_of(is_sideways(g) ? width_of(g) : height_of(g), frame->height,
                           down_runs_backwards, g->scaling);

    const AVPixFmtDescriptor *format = av_pix_fmt_desc_get(frame->format);
    unsigned place = frame->chroma_location;
    place = place < FP_COUNT(leans) ? place : AVCHROMA_LOC_UNSPECIFIED;
    for (int chroma = 0; chroma < 2; chroma++) {
        fp_sample_grid columns =
            grid_of(frame->width, chroma * format->log2_chroma_w, leans[place].across);
        fp_sample_grid rows =
            grid_of(frame->height, chroma * format->log2_chroma_h, leans[place].down);
        if (!fp_weights_make(&scaler->across[chroma], &across, columns))
            return false;
        if (!fp_weights_make(&scaler->down[chroma], &down, rows))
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

static bool prepare(fp_scaler *scaler, const AVFrame *frame, const fp_geometry *geometry) {
    const int format[] = {frame->width, frame->height, frame->format, (int)frame->chroma_location};
    if (scaler->memory && !memcmp(format, scaler->frame_format, sizeof format) &&
        fp_same_geometry(geometry, &scaler->geometry))
        return true;
    free(scaler->memory);
    scaler->memory = NULL;
    memcpy(scaler->frame_format, format, sizeof format);
    scaler->geometry = *geometry;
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
    int planes = canvas.plane_step ? 3 : 1, row_size = width * 3 / planes;
    size_t plane_size = (size_t)row_size * FP_BAND;
    fp_rgb_columns rgb = {.first = scaler->rgb,
                          .column_step = FP_BAND * 3 / (size_t)planes,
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
    const uint8_t *column = scaler->rgb;
    for (size_t y = 0; y < (size_t)height; y++) {
        uint8_t *to = canvas.pixels + (y * (size_t)width + (size_t)band.top) * pixel_step;
        for (int channel = 0; channel < 3; channel++, column += FP_BAND, to += channel_step)
            for (size_t x = 0; x < (size_t)band.height; x++)
                to[x * pixel_step] = column[x];
    }
}

bool fp_scale(fp_scaler *scaler, const AVFrame *frame, const fp_geometry *geometry,
              fp_canvas canvas) {
    if (!prepare(scaler, frame, geometry))
        return false;
    fp_planes planes = fp_planes_of(frame);
    fp_colour_mix mix = mix_of(frame, &planes);
    int height = scaler->down[0].count;
    for (int top = 0; top < height; top += FP_BAND) {
        fp_band band = {.top = top, .height = FP_MIN(height - top, FP_BAND)};
        scale_plane(scaler, &planes.luma, 0, band);
        for (int i = 0; i < 2 && planes.chroma[i].data; i++)
            scale_plane(scaler, &planes.chroma[i], i + 1, band);
        if (is_sideways(geometry))
            write_as_columns(scaler, &mix, band, canvas);
        else
            write_as_rows(scaler, &mix, band, canvas);
    }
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
