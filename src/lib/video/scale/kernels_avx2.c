/* The kernels for AVX2. One vector holds a column, or FP_BAND samples of a row. Where a row is no
 * multiple of that, its last vector overlaps the one before. */
#include "lib/util/array.h"
#include "lib/video/scale/kernels.h"

#if defined(__x86_64__) && !defined(FP_PLAIN_KERNELS)
#include <immintrin.h>

#define KERNEL __attribute__((target("avx2"))) static
#define STEP __attribute__((target("avx2"), always_inline)) static inline

STEP __m256i load(const void *at) {
    return _mm256_loadu_si256(at);
}

STEP void store(void *at, __m256i vector) {
    _mm256_storeu_si256(at, vector);
}

/* Weighted sums ------------------------------------------------------------------------------- */

/* Sixteen sums of 32 bits. */
typedef struct {
    __m256i low, high;
} sums;

/* They start at a half, so that the shift at the end rounds. */
STEP sums start_sums(int shift) {
    __m256i half = _mm256_set1_epi32(1 << (shift - 1));
    return (sums){.low = half, .high = half};
}

/* Adds `first` times weights[0], and `second` times weights[1]. */
STEP void add_two_taps(sums *s, __m256i first, __m256i second, const int16_t *weights) {
    __m256i pair = _mm256_broadcastd_epi32(_mm_loadu_si32(weights));
    __m256i low = _mm256_madd_epi16(_mm256_unpacklo_epi16(first, second), pair);
    __m256i high = _mm256_madd_epi16(_mm256_unpackhi_epi16(first, second), pair);
    s->low = _mm256_add_epi32(s->low, low);
    s->high = _mm256_add_epi32(s->high, high);
}

STEP __m256i finish_sums(sums s, int shift) {
    return _mm256_packs_epi32(_mm256_srai_epi32(s.low, shift), _mm256_srai_epi32(s.high, shift));
}

/* In place of a depth: samples that an earlier step has made. */
enum { ALREADY_WIDE = 0 };

STEP __m256i load_samples(const uint8_t *at, int depth) {
    if (depth == ALREADY_WIDE)
        return load(at);
    if (depth == 8)
        return _mm256_cvtepu8_epi16(_mm_loadu_si128((const void *)at));
    return _mm256_srli_epi16(_mm256_slli_epi16(load(at), 16 - depth), 16 - FP_SAMPLE_BITS);
}

/* One pixel's weights, and where its taps lie. */
typedef struct {
    const int16_t *weights;
    int count;
    ptrdiff_t step; /* in bytes, from one tap to the next */
} taps;

STEP __m256i blend_samples(const uint8_t *at, int depth, taps t) {
    int shift = depth == 8 ? FP_WEIGHT_BITS + 8 - FP_SAMPLE_BITS : FP_WEIGHT_BITS;
    sums s = start_sums(shift);
    int tap = 0;
    for (; tap + 1 < t.count; tap += 2, at += 2 * t.step)
        add_two_taps(&s, load_samples(at, depth), load_samples(at + t.step, depth),
                     t.weights + tap);
    if (tap < t.count)
        add_two_taps(&s, load_samples(at, depth), _mm256_setzero_si256(), t.weights + tap);
    return finish_sums(s, shift);
}

/* As blend_samples, for two weights that add up to one, as they do when a picture grows. The sum is
 * then the first sample plus a share of the difference, which takes a third of the work. The share
 * is negated, since mulhrs can multiply by -1 but not by 1. */
STEP __m256i interpolate(__m256i first, __m256i second, __m256i negated_share) {
    __m256i change = _mm256_mulhrs_epi16(_mm256_sub_epi16(first, second), negated_share);
    return _mm256_add_epi16(first, change);
}

STEP __m256i negated_share_of(const int16_t weights[2]) {
    return _mm256_mullo_epi16(_mm256_set1_epi16(weights[1]), _mm256_set1_epi16(-2));
}

STEP __m256i load_widened_bytes(const uint8_t *at) {
    return _mm256_slli_epi16(load_samples(at, 8), FP_SAMPLE_BITS - 8);
}

STEP void interpolate_row(const uint8_t *first, taps t, int width, int16_t *row) {
    __m256i share = negated_share_of(t.weights);
    for (int next = 0; next < width; next += FP_BAND) {
        int x = FP_MIN(next, width - FP_BAND);
        __m256i above = load_widened_bytes(first + x),
                below = load_widened_bytes(first + t.step + x);
        store(row + x, interpolate(above, below, share));
    }
}

STEP void blend_row(const uint8_t *first, int depth, taps t, int width, int16_t *row) {
    for (int next = 0; next < width; next += FP_BAND) {
        int x = FP_MIN(next, width - FP_BAND);
        store(row + x, blend_samples(first + (depth == 8 ? x : 2 * x), depth, t));
    }
}

KERNEL void blend_rows(const fp_samples *given, const fp_weights *weights, fp_band band,
                       int16_t *rows) {
    const fp_samples samples = *given; /* a copy, which the stores cannot alias */
    if (samples.width < FP_BAND) {
        fp_plain_kernels.blend_rows(given, weights, band, rows);
        return;
    }
    for (int y = band.top; y < band.top + band.height; y++, rows += fp_band_stride(samples.width)) {
        const uint8_t *first = samples.first + weights->starts[y] * samples.stride;
        taps t = {.weights = weights->weights + (size_t)y * weights->stride,
                  .count = weights->taps,
                  .step = samples.stride};
        if (samples.depth > 8)
            blend_row(first, samples.depth, t, samples.width, rows);
        else if (weights->is_two_point)
            interpolate_row(first, t, samples.width, rows);
        else
            blend_row(first, 8, t, samples.width, rows);
    }
}

KERNEL void blend_columns(const int16_t *columns, const fp_weights *given, int16_t *blended) {
    const fp_weights weights = *given;
    taps t = {.weights = weights.weights, .count = weights.taps, .step = FP_BAND * sizeof *columns};
    for (int x = 0; x < weights.count; x++, t.weights += weights.stride, blended += FP_BAND) {
        const int16_t *at = columns + (size_t)weights.starts[x] * FP_BAND;
        if (weights.is_two_point)
            store(blended, interpolate(load(at), load(at + FP_BAND), negated_share_of(t.weights)));
        else
            store(blended, blend_samples((const uint8_t *)at, ALREADY_WIDE, t));
    }
}

/* Colours ------------------------------------------------------------------------------------- */

_Static_assert(FP_SAMPLE_BITS - 8 + FP_GAIN_BITS - FP_MIX_BITS == 15, "the shift of mulhrs");

STEP __m256i mix_channel(const __m256i planes[3], const __m256i gains[3], __m256i offset) {
    __m256i sum = offset;
#pragma GCC unroll 3
    for (int i = 0; i < 3; i++)
        sum = _mm256_add_epi16(sum, _mm256_mulhrs_epi16(planes[i], gains[i]));
    return _mm256_srai_epi16(sum, FP_MIX_BITS);
}

/* Clamps two columns to bytes. The first becomes the low half. */
STEP __m256i pack_columns(__m256i first, __m256i second) {
    return _mm256_permute4x64_epi64(_mm256_packus_epi16(first, second), _MM_SHUFFLE(3, 1, 2, 0));
}

KERNEL void mix_colours(int16_t *const planes[3], int width, const fp_colour_mix *mix,
                        fp_rgb_columns rgb) {
    __m256i gains[3][3], offsets[3];
    for (int channel = 0; channel < 3; channel++) {
        offsets[channel] = _mm256_set1_epi16(mix->offsets[channel]);
        for (int i = 0; i < 3; i++)
            gains[channel][i] = _mm256_set1_epi16(mix->gains[channel][i]);
    }
    const int16_t *a = planes[0], *b = planes[1], *c = planes[2];
    uint8_t *to = rgb.first;
    for (int at = 0; at < width * FP_BAND; at += FP_BAND, to += rgb.column_step) {
        const __m256i samples[] = {load(a + at), load(b + at), load(c + at)};
        __m256i red = mix_channel(samples, gains[0], offsets[0]);
        __m256i green = mix_channel(samples, gains[1], offsets[1]);
        __m256i blue = mix_channel(samples, gains[2], offsets[2]);
        _mm256_storeu2_m128i((void *)(to + rgb.channel_step), (void *)to, pack_columns(red, green));
        _mm_storeu_si128((void *)(to + 2 * rgb.channel_step),
                         _mm256_castsi256_si128(pack_columns(blue, blue)));
    }
}

/* Transposing --------------------------------------------------------------------------------- */

STEP void interleave_words(const __m256i from[8], __m256i to[8]) {
#pragma GCC unroll 4
    for (int i = 0; i < 4; i++) {
        to[2 * i] = _mm256_unpacklo_epi16(from[i], from[i + 4]);
        to[2 * i + 1] = _mm256_unpackhi_epi16(from[i], from[i + 4]);
    }
}

/* The low halves of the vectors are a square of 8 by 8 words, and so are the high halves. Three
 * rounds of interleaving transpose both. The results are stored `step` bytes apart. */
STEP void store_transposed(__m256i squares[8], uint8_t *to, ptrdiff_t step) {
    __m256i other[8];
    interleave_words(squares, other);
    interleave_words(other, squares);
    interleave_words(squares, other);
#pragma GCC unroll 8
    for (int i = 0; i < 8; i++)
        store(to + i * step, other[i]);
}

STEP __m256i load_halves(const void *low, const void *high) {
    return _mm256_loadu2_m128i(high, low);
}

KERNEL void rows_to_columns(const int16_t *rows, int width, int16_t *columns) {
    __m256i squares[8];
    for (int x = 0; x < width; x += 8) {
#pragma GCC unroll 8
        for (int y = 0; y < 8; y++)
            squares[y] = load_halves(rows + y * width + x, rows + (y + 8) * width + x);
        store_transposed(squares, (uint8_t *)(columns + x * FP_BAND), FP_BAND * sizeof *columns);
    }
}

/* Makes the upper or the lower 8 rows of 32 columns. Two neighbouring bytes move as one word. */
STEP void transpose_half(const uint8_t *columns, bool is_lower, uint8_t *rows, int width) {
    __m256i squares[8];
#pragma GCC unroll 8
    for (int i = 0; i < 8; i++, columns += 2 * FP_BAND) {
        __m256i left = load_halves(columns, columns + 16 * FP_BAND);
        __m256i right = load_halves(columns + FP_BAND, columns + 17 * FP_BAND);
        squares[i] =
            is_lower ? _mm256_unpackhi_epi8(left, right) : _mm256_unpacklo_epi8(left, right);
    }
    store_transposed(squares, is_lower ? rows + 8 * width : rows, width);
}

KERNEL void columns_to_rows(const uint8_t *columns, int width, uint8_t *rows) {
    enum { AT_ONCE = 32 };
    if (width < AT_ONCE) {
        fp_plain_kernels.columns_to_rows(columns, width, rows);
        return;
    }
    for (int next = 0; next < width; next += AT_ONCE) {
        int x = FP_MIN(next, width - AT_ONCE);
        transpose_half(columns + x * FP_BAND, false, rows + x, width);
        transpose_half(columns + x * FP_BAND, true, rows + x, width);
    }
}

static const fp_kernels avx2_kernels = {
    .blend_rows = blend_rows,
    .rows_to_columns = rows_to_columns,
    .blend_columns = blend_columns,
    .mix_colours = mix_colours,
    .columns_to_rows = columns_to_rows,
};

const fp_kernels *fp_fastest_kernels(void) {
    return __builtin_cpu_supports("avx2") ? &avx2_kernels : &fp_plain_kernels;
}

#else

const fp_kernels *fp_fastest_kernels(void) {
    return &fp_plain_kernels;
}

#endif
