/* The kernels in plain C. Their inner loops have a fixed length, so that compilers vectorise
 * them. That is how ARM gets NEON, in fewer instructions than by translating the AVX2 kernels. */
#include "lib/video/scale/kernels.h"

#include <string.h>

#include "lib/util/array.h"

/* Bits above the depth, which a damaged file may set, are dropped. */
static inline int16_t widen_deep_sample(uint16_t sample, int depth) {
    return (int16_t)((uint16_t)(sample << (16 - depth)) >> (16 - FP_SAMPLE_BITS));
}

static inline int16_t round_sum(int32_t sum, int shift) {
    return (int16_t)((sum + (1 << (shift - 1))) >> shift);
}

/* Makes `lanes` samples of a row, from `x` on. The samples start at the row's first tap. */
static inline void blend_lanes(fp_samples samples, const int16_t *weights, int taps, int x,
                               int lanes, int16_t *row) {
    int32_t sums[FP_BAND] = {0};
    for (int tap = 0; tap < taps; tap++) {
        const uint8_t *bytes = samples.first + tap * samples.stride;
        const uint16_t *words = (const void *)bytes;
        if (samples.depth == 8)
            for (int i = 0; i < lanes; i++)
                sums[i] += (int16_t)bytes[x + i] * weights[tap];
        else
            for (int i = 0; i < lanes; i++)
                sums[i] += widen_deep_sample(words[x + i], samples.depth) * weights[tap];
    }
    int shift = samples.depth == 8 ? FP_WEIGHT_BITS + 8 - FP_SAMPLE_BITS : FP_WEIGHT_BITS;
    for (int i = 0; i < lanes; i++)
        row[x + i] = round_sum(sums[i], shift);
}

static void blend_rows(const fp_samples *given, const fp_weights *weights, fp_band band,
                       int16_t *rows) {
    const fp_samples samples = *given;
    for (int y = band.top; y < band.top + band.height; y++, rows += fp_band_stride(samples.width)) {
        const int16_t *of_row = weights->weights + (size_t)y * weights->stride;
        fp_samples taps = samples;
        taps.first += weights->starts[y] * samples.stride;
        int x = 0;
        for (; x + FP_BAND <= samples.width; x += FP_BAND)
            blend_lanes(taps, of_row, weights->taps, x, FP_BAND, rows);
        blend_lanes(taps, of_row, weights->taps, x, samples.width - x, rows);
    }
}

/* Interleaving the four quarters of a square, and doing so again, transposes it. */
enum { SQUARE = FP_BAND * FP_BAND, QUARTER = SQUARE / 4 };
_Static_assert(FP_BAND == 4 * 4, "two rounds of four");

static inline void interleave_words(const int16_t *restrict from, int16_t *restrict to) {
    for (int i = 0; i < QUARTER; i++)
#pragma GCC unroll 4
        for (int part = 0; part < 4; part++)
            to[4 * i + part] = from[part * QUARTER + i];
}

static inline void interleave_bytes(const uint8_t *restrict from, uint8_t *restrict to) {
    for (int i = 0; i < QUARTER; i++)
#pragma GCC unroll 4
        for (int part = 0; part < 4; part++)
            to[4 * i + part] = from[part * QUARTER + i];
}

static void rows_to_columns(const int16_t *restrict rows, int width, int16_t *restrict columns) {
    int16_t square[SQUARE], halfway[SQUARE];
    for (int x = 0; x < width; x += FP_BAND) {
#pragma GCC unroll 16
        for (int y = 0; y < FP_BAND; y++)
            memcpy(square + y * FP_BAND, rows + y * width + x, FP_BAND * sizeof *rows);
        interleave_words(square, halfway);
        interleave_words(halfway, columns + x * FP_BAND);
    }
}

static void blend_columns(const int16_t *columns, const fp_weights *weights, int16_t *blended) {
    for (int x = 0; x < weights->count; x++, blended += FP_BAND) {
        const int16_t *column = columns + (size_t)weights->starts[x] * FP_BAND;
        const int16_t *of_pixel = weights->weights + (size_t)x * weights->stride;
        int32_t sums[FP_BAND] = {0};
        for (int tap = 0; tap < weights->taps; tap++, column += FP_BAND)
            for (int y = 0; y < FP_BAND; y++)
                sums[y] += column[y] * of_pixel[tap];
        for (int y = 0; y < FP_BAND; y++)
            blended[y] = round_sum(sums[y], FP_WEIGHT_BITS);
    }
}

static inline int16_t apply_gain(int16_t sample, int16_t gain) {
    return round_sum(sample * gain, FP_SAMPLE_BITS - 8 + FP_GAIN_BITS - FP_MIX_BITS);
}

static void mix_column(int16_t *const planes[3], size_t start, const int16_t gains[3],
                       int16_t offset, uint8_t *restrict column) {
    const int16_t *a = planes[0] + start, *b = planes[1] + start, *c = planes[2] + start;
    for (int y = 0; y < FP_BAND; y++) {
        int16_t sum = (int16_t)(offset + apply_gain(a[y], gains[0]) + apply_gain(b[y], gains[1]) +
                                apply_gain(c[y], gains[2]));
        column[y] = (uint8_t)FP_MIN(FP_MAX(sum >> FP_MIX_BITS, 0), UINT8_MAX);
    }
}

static void mix_colours(int16_t *const planes[3], int width, const fp_colour_mix *mix,
                        fp_rgb_columns rgb) {
    for (size_t channel = 0; channel < 3; channel++)
        for (size_t x = 0; x < (size_t)width; x++)
            mix_column(planes, x * FP_BAND, mix->gains[channel], mix->offsets[channel],
                       rgb.first + x * rgb.column_step + channel * rgb.channel_step);
}

static void columns_to_rows(const uint8_t *restrict columns, int width, uint8_t *restrict rows) {
    uint8_t square[SQUARE], halfway[SQUARE];
    int x = 0;
    for (; x + FP_BAND <= width; x += FP_BAND) {
        interleave_bytes(columns + x * FP_BAND, halfway);
        interleave_bytes(halfway, square);
#pragma GCC unroll 16
        for (int y = 0; y < FP_BAND; y++)
            memcpy(rows + y * width + x, square + y * FP_BAND, FP_BAND);
    }
    for (; x < width; x++)
        for (int y = 0; y < FP_BAND; y++)
            rows[y * width + x] = columns[x * FP_BAND + y];
}

const fp_kernels fp_plain_kernels = {
    .blend_rows = blend_rows,
    .rows_to_columns = rows_to_columns,
    .blend_columns = blend_columns,
    .mix_colours = mix_colours,
    .columns_to_rows = columns_to_rows,
};
