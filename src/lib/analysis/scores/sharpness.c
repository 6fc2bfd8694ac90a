/* clip_sharpness: the amount of fine detail. It is the root mean square of the Laplacian of the
 * luma inside the black bars. The picture is first scaled, by averaging, to 180 pixels on its short
 * side, so that videos of any size can be compared. */
#include "lib/analysis/pixels.h"
#include "lib/analysis/score.h"

enum {
    SHORT_SIDE = 180,
    LONGEST_SIDE = 4 * SHORT_SIDE,
    /* To save time, only every 13th row is measured. Each picture starts 5 rows further on than the
     * one before, so that all rows get their turn. */
    ROW_STEP = 13,
    ROW_SHIFT = 5,
    WHOLE = 256, /* 1 in fixed point: the size of a pixel, and the sum of a row's weights */
};

typedef struct {
    const fp_plane *luma;
    fp_rect box;
    int width, height; /* of the scaled picture */
    uint32_t *running; /* the running total of `sums` */
    uint16_t *sums;    /* of each column of the box */
    uint8_t *row_memory;
} averaging;

static void add_weighted(uint16_t *restrict sums, const uint8_t *restrict row, int width,
                         uint16_t weight) {
    for (int x = 0; x < width; x += FP_VECTOR)
        for (int i = 0; i < FP_VECTOR; i++)
            sums[x + i] = (uint16_t)(sums[x + i] + row[x + i] * weight);
}

/* Fills `sums` with the mean of the rows that the scaled row `y` covers, weighted by overlap. */
static void average_down(const averaging *a, int64_t y) {
    int64_t top = y * a->box.height * WHOLE / a->height;
    int64_t bottom = FP_MAX((y + 1) * a->box.height * WHOLE / a->height, top + 1);
    memset(a->sums, 0, ((size_t)a->box.width + FP_VECTOR) * sizeof *a->sums);
    for (int64_t row = top / WHOLE, given = 0; given < WHOLE; row++) {
        int64_t due = (FP_MIN((row + 1) * WHOLE, bottom) - top) * WHOLE / (bottom - top);
        const uint8_t *pixels = fp_row(a->luma, a->box.top + (int)row, a->row_memory);
        add_weighted(a->sums, pixels + a->box.left, a->box.width, (uint16_t)(due - given));
        given = due;
    }
}

/* Scales `sums` horizontally in the same way. The running totals may wrap around, but only their
 * differences are used. */
static void average_across(const averaging *a, float *averaged) {
    uint32_t *running = a->running, sum = 0;
    for (int x = 0; x <= a->box.width; x++) {
        running[x] = sum;
        sum += a->sums[x];
    }
    uint32_t step = (uint32_t)((int64_t)a->box.width * WHOLE / a->width), at_last_edge = 0;
    float scale = 1 / ((float)FP_MAX(step, 1) * WHOLE);
    for (uint32_t x = 0; x < (uint32_t)a->width; x++) {
        uint32_t edge = (x + 1) * step, column = edge / WHOLE;
        uint32_t at_edge = running[column] * WHOLE + a->sums[column] * (edge % WHOLE);
        averaged[x] = (float)(at_edge - at_last_edge) * scale;
        at_last_edge = at_edge;
    }
}

static float squares_of_row(const averaging *a, int y) {
    float rows[3][LONGEST_SIDE], squares = 0;
    for (int i = 0; i < 3; i++) {
        average_down(a, y - 1 + i);
        average_across(a, rows[i]);
    }
    for (int x = 2; x < a->width - 2; x++) {
        float laplacian =
            rows[0][x] + rows[2][x] + rows[1][x - 1] + rows[1][x + 1] - 4 * rows[1][x];
        squares += laplacian * laplacian;
    }
    return squares;
}

/* A source pixel that straddles two scaled pixels blurs them, and more so in a small video. This
 * gain makes up for it. `factor` is chosen so that footage scores the same at 144 and 240 lines as
 * at 360. */
static float gain_for_shared_pixels(int short_side) {
    const float factor = 4, most_gain = 2;
    float shared = 0;
    for (int edge = 0; edge < SHORT_SIDE; edge++) {
        float part = (float)(edge * short_side % SHORT_SIDE) / SHORT_SIDE;
        shared += part * (1 - part) / SHORT_SIDE;
    }
    float pixel = (float)SHORT_SIDE / (float)short_side;
    return fminf(1 + factor * shared * pixel * pixel, most_gain);
}

static bool measure(const fp_full_picture *picture, float *value) {
    const fp_planes *planes = picture->planes;
    fp_byte_array *scratch = picture->scratch;
    fp_rect box = picture->content;
    size_t row_size = fp_row_size(&planes->luma);
    if (!FP_TRY_RESERVE(scratch, 7 * row_size))
        return false;
    int64_t short_side = FP_MIN(box.width, box.height);
    averaging a = {.luma = &planes->luma,
                   .box = box,
                   .width = (int)FP_MIN((int64_t)box.width * SHORT_SIDE / short_side, LONGEST_SIDE),
                   .height =
                       (int)FP_MIN((int64_t)box.height * SHORT_SIDE / short_side, LONGEST_SIDE),
                   .running = (uint32_t *)scratch->at,
                   .sums = (uint16_t *)(scratch->at + 4 * row_size),
                   .row_memory = scratch->at + 6 * row_size};
    float squares = 0, count = 0;
    /* The outermost lines may be partly covered by a black bar. */
    for (int y = 2 + (int)(picture->number * ROW_SHIFT % ROW_STEP); y < a.height - 2;
         y += ROW_STEP) {
        squares += squares_of_row(&a, y);
        count += (float)(a.width - 4);
    }
    float gain = gain_for_shared_pixels((int)short_side) * FP_WHITE / (float)fp_span_of(planes);
    *value = sqrtf(squares / count) * gain;
    return true;
}

const fp_score_kind fp_sharpness_score = {
    .title = "sharpness",
    /* 8 is an edge because the manual suggests it as the limit for "blurred". */
    .bin_edges = (const double[]){0, 2, 4, 6, 8, 12, 16, 20, 30, 40, 60, INFINITY},
    .decimals = 2,
    .measure_picture = measure,
    .summarise = fp_mean_of_pictures,
};
