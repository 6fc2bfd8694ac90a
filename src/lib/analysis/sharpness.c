#include "lib/analysis/sharpness.h"

#include <math.h>

#include "lib/analysis/pixels.h"

enum {
    SHORT_SIDE = 180,
    LONGEST_SIDE = 4 * SHORT_SIDE,
    ROWS_A_MEASURE = 13, /* the Laplacian is taken on one row in so many, another one each time */
    ROWS_ONWARD = 5,
    WHOLE = 256, /* a pixel's width and height, and the sum of a row's weights */
};

typedef struct {
    const fp_plane *luma;
    fp_box box;
    int width, height; /* as averaged */
    uint32_t *running;
    uint16_t *sums; /* of each column of the box */
    uint8_t *row_memory;
} averaging;

static void add_weighted(uint16_t *restrict sums, const uint8_t *restrict row, int width,
                         uint16_t weight) {
    for (int x = 0; x < width; x += FP_VECTOR)
        for (int i = 0; i < FP_VECTOR; i++)
            sums[x + i] = (uint16_t)(sums[x + i] + row[x + i] * weight);
}

/* Gives `sums` the mean of the rows under an averaged one, each by how much of it lies there. */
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

/* The same across. The running sums wrap around, which their differences do not mind. */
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

/* A pixel that two averaged ones share blurs them, by so much more as pixels are few. The factor
 * gives footage at 144 and 240 lines the score that it has at 360. */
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

float fp_sharpness(const fp_planes *planes, fp_box box, int64_t turn, fp_byte_array *scratch) {
    size_t row_size = fp_row_size(&planes->luma);
    if (!FP_TRY_RESERVE(scratch, 7 * row_size))
        return -1;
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
    /* The outermost lines may be partly bar. */
    for (int y = 2 + (int)(turn * ROWS_ONWARD % ROWS_A_MEASURE); y < a.height - 2;
         y += ROWS_A_MEASURE) {
        squares += squares_of_row(&a, y);
        count += (float)(a.width - 4);
    }
    float gain = gain_for_shared_pixels((int)short_side) * FP_WHITE / (float)fp_span_of(planes);
    return sqrtf(squares / count) * gain;
}
