#include "lib/analysis/distance.h"

#include <math.h>

#include "lib/analysis/rows.h"

enum { MARGIN_ACROSS = 10, MARGIN_DOWN = 4, STRIDE = FP_THUMB_WIDTH + 2 * MARGIN_ACROSS };

/* Luma at a standard brightness and contrast, with its edges repeated into a margin. */
typedef struct {
    uint8_t rows[FP_THUMB_HEIGHT + 2 * MARGIN_DOWN][STRIDE];
} pattern;

fp_bars fp_shared_bars(const fp_thumbnail *a, const fp_thumbnail *b) {
    return (fp_bars){.columns = FP_MIN(a->bars.columns, b->bars.columns),
                     .rows = FP_MIN(a->bars.rows, b->bars.rows)};
}

static float share_within(fp_bars bars) {
    int area = (FP_THUMB_WIDTH - 2 * bars.columns) * (FP_THUMB_HEIGHT - 2 * bars.rows);
    return (float)area / FP_THUMB_LUMA;
}

static void make_pattern(pattern *made, const fp_thumbnail *thumbnail, fp_bars bars) {
    enum { MIDDLE = 128, GAIN_UNIT = 16 };
    /* The floor keeps the noise of a flat picture from growing into a pattern. */
    const float standard_spread = 56, noise_floor = 9;
    uint8_t memory[FP_THUMB_LUMA];
    const uint8_t *luma = fp_luma_within(thumbnail, bars, memory);
    float mean = thumbnail->mean, spread = thumbnail->spread;
    if (luma == memory)
        fp_measure_luma(luma, &mean, &spread);
    int16_t gain = (int16_t)lrintf(GAIN_UNIT * standard_spread / (spread + noise_floor));
    int16_t offset = (int16_t)lrintf(MIDDLE * GAIN_UNIT - mean * (float)gain);
    for (ptrdiff_t y = 0; y < FP_THUMB_HEIGHT; y++) {
        uint8_t scaled[FP_THUMB_WIDTH], *row = made->rows[MARGIN_DOWN + y];
        for (int x = 0; x < FP_THUMB_WIDTH; x++) {
            int16_t value = (int16_t)(luma[y * FP_THUMB_WIDTH + x] * gain + offset);
            value = (int16_t)(FP_MAX(value, 0) / GAIN_UNIT);
            scaled[x] = (uint8_t)FP_MIN(value, FP_WHITE);
        }
        memset(row, scaled[0], MARGIN_ACROSS);
        memcpy(row + MARGIN_ACROSS, scaled, FP_THUMB_WIDTH);
        memset(row + MARGIN_ACROSS + FP_THUMB_WIDTH, scaled[FP_THUMB_WIDTH - 1], MARGIN_ACROSS);
    }
    for (int y = 0; y < MARGIN_DOWN; y++) {
        memcpy(made->rows[y], made->rows[MARGIN_DOWN], STRIDE);
        memcpy(made->rows[MARGIN_DOWN + FP_THUMB_HEIGHT + y],
               made->rows[MARGIN_DOWN + FP_THUMB_HEIGHT - 1], STRIDE);
    }
}

/* The mean difference that is left when each block of `b` has found its best match in `a`. */
static float unmatched(const pattern *a, const pattern *b, fp_reach reach) {
    uint32_t sum = 0;
    for (ptrdiff_t y = MARGIN_DOWN; y < MARGIN_DOWN + FP_THUMB_HEIGHT; y += FP_BLOCK_HEIGHT) {
        for (int x = MARGIN_ACROSS; x < MARGIN_ACROSS + FP_THUMB_WIDTH; x += 2 * FP_BLOCK_WIDTH) {
            ptrdiff_t at = y * STRIDE + x;
            sum += fp_match_two_blocks((const uint8_t *)b + at, (const uint8_t *)a + at, STRIDE,
                                       reach);
        }
    }
    return (float)sum / FP_THUMB_LUMA;
}

float fp_distance(const fp_thumbnail *a, const fp_thumbnail *b, float enough) {
    static const fp_reach reaches[] = {{1, 1}, {3, 2}, {MARGIN_ACROSS, MARGIN_DOWN}};
    fp_bars bars = fp_shared_bars(a, b);
    float share = share_within(bars);
    uint32_t chroma_sum = fp_sum_of_differences(a->pixels + FP_THUMB_LUMA,
                                                b->pixels + FP_THUMB_LUMA, FP_THUMB_CHROMA);
    float colour = (float)chroma_sum / FP_THUMB_LUMA / share;
    float shape = fp_luma_difference(a, b) / share;
    const float mere_noise = 1.5f;
    /* Two plain colours have nothing but their brightness to tell them apart. */
    if (shape < mere_noise || (a->is_plain && b->is_plain))
        return shape + colour;

    pattern of_a, of_b;
    make_pattern(&of_a, a, bars);
    make_pattern(&of_b, b, bars);
    for (size_t i = 0; i < FP_COUNT(reaches); i++) {
        shape = unmatched(&of_a, &of_b, reaches[i]);
        if (shape + colour < enough)
            break;
    }
    return shape + colour;
}

/* The mean difference between two lists of values, once each is sorted. */
static float sorted_difference(const uint8_t *a, const uint8_t *b, int count) {
    uint16_t of_a[FP_WHITE + 1] = {0}, of_b[FP_WHITE + 1] = {0};
    /* From both halves in turn: neighbours often have one value, and would wait for each other. */
    for (int i = 0, half = count / 2; i < half; i++) {
        of_a[a[i]]++;
        of_b[b[i]]++;
        of_a[a[half + i]]++;
        of_b[b[half + i]]++;
    }
    int carried = 0, sum = 0;
    for (int value = 0; value <= FP_WHITE; value++) {
        carried += of_a[value] - of_b[value];
        sum += abs(carried);
    }
    return (float)sum / (float)count;
}

float fp_palette_change(const fp_thumbnail *a, const fp_thumbnail *b) {
    enum { PLANE = FP_THUMB_CHROMA / 2, U = FP_THUMB_LUMA, V = U + PLANE };
    const float chroma_weight = 2;
    float luma = sorted_difference(a->pixels, b->pixels, FP_THUMB_LUMA);
    float chroma = sorted_difference(a->pixels + U, b->pixels + U, PLANE) +
                   sorted_difference(a->pixels + V, b->pixels + V, PLANE);
    return (luma + chroma_weight * chroma) / share_within(fp_shared_bars(a, b));
}

float fp_changed_share(const fp_thumbnail *a, const fp_thumbnail *b) {
    fp_bars bars = fp_shared_bars(a, b);
    uint8_t memory[2][FP_THUMB_LUMA];
    const uint8_t *of_a = fp_luma_within(a, bars, memory[0]),
                  *of_b = fp_luma_within(b, bars, memory[1]);
    int sum = 0, squares = 1;
    for (int i = 0; i < FP_THUMB_LUMA; i++) {
        int16_t difference = (int16_t)(of_a[i] - of_b[i]);
        sum += abs(of_a[i] - of_b[i]);
        squares += difference * difference;
    }
    return (float)sum * (float)sum / (float)squares / FP_THUMB_LUMA;
}
