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

STEP __m256i load_samples(const uint8_t *at, int depth) {
    if (depth == 8)
        return _mm256_cvtepu8_epi16(_mm_loadu_si128((const void *)at));
    return _mm256_srli_epi16(_mm256_slli_epi16(load(at), 16 - depth), 16 - FP_SAMPLE_BITS);
}

STEP void blend_rows_of(const fp_weighted_rows *given, int depth, int taps, int width,
                        int16_t *row) {
    const fp_weighted_rows rows = *given; /* a copy, which the stores cannot alias */
    int shift = depth == 8 ? FP_WEIGHT_BITS + 8 - FP_SAMPLE_BITS : FP_WEIGHT_BITS;
    for (int next = 0; next < width; next += FP_BAND) {
        int x = FP_MIN(next, width - FP_BAND);
        const uint8_t *at = rows.first + (depth == 8 ? x : 2 * x);
        sums s = start_sums(shift);
#pragma GCC unroll 2
        for (int tap = 0; tap < taps; tap += 2) {
            int second = FP_MIN(tap + 1, taps - 1); /* past the last, the weight is 0 */
            add_two_taps(&s, load_samples(at + tap * rows.stride, depth),
                         load_samples(at + second * rows.stride, depth), rows.weights + tap);
        }
        store(row + x, finish_sums(s, shift));
    }
}

/* Each call with constants becomes a loop of its own. Two taps is the case of a small video. */
KERNEL void blend_rows(const fp_weighted_rows *rows, int width, int16_t *row) {
    if (width < FP_BAND)
        fp_plain_kernels.blend_rows(rows, width, row);
    else if (rows->depth > 8)
        blend_rows_of(rows, rows->depth, rows->count, width, row);
    else if (rows->count == 2)
        blend_rows_of(rows, 8, 2, width, row);
    else
        blend_rows_of(rows, 8, rows->count, width, row);
}

STEP void blend_columns_of(const int16_t *columns, const fp_weights *given, int taps,
                           int16_t *blended) {
    const fp_weights weights = *given;
    for (size_t x = 0; x < (size_t)weights.count; x++) {
        const int16_t *at = columns + (size_t)weights.starts[x] * FP_BAND;
        sums s = start_sums(FP_WEIGHT_BITS);
        for (int tap = 0; tap < taps; tap += 2) {
            int second = FP_MIN(tap + 1, taps - 1);
            add_two_taps(&s, load(at + tap * FP_BAND), load(at + second * FP_BAND),
                         weights.weights + x * weights.stride + tap);
        }
        store(blended + x * FP_BAND, finish_sums(s, FP_WEIGHT_BITS));
    }
}

KERNEL void blend_columns(const int16_t *columns, const fp_weights *weights, int16_t *blended) {
    if (weights->taps == 2)
        blend_columns_of(columns, weights, 2, blended);
    else
        blend_columns_of(columns, weights, weights->taps, blended);
}

/* Colours ------------------------------------------------------------------------------------- */

_Static_assert(FP_SAMPLE_BITS - 8 + FP_GAIN_BITS - FP_MIX_BITS == 15, "the shift of mulhrs");

STEP __m256i mix_column(const int16_t *const planes[3], size_t x, const __m256i gains[3],
                        __m256i offset) {
    __m256i sum = offset;
#pragma GCC unroll 3
    for (int i = 0; i < 3; i++)
        sum = _mm256_add_epi16(sum, _mm256_mulhrs_epi16(load(planes[i] + x * FP_BAND), gains[i]));
    return _mm256_srai_epi16(sum, FP_MIX_BITS);
}

KERNEL void mix_colours(int16_t *const given[3], int width, const fp_colour_mix *mix,
                        fp_rgb_columns rgb) {
    const int16_t *const planes[] = {given[0], given[1], given[2]};
    for (size_t channel = 0; channel < 3; channel++) {
        const int16_t *of_channel = mix->gains[channel];
        const __m256i gains[] = {_mm256_set1_epi16(of_channel[0]), _mm256_set1_epi16(of_channel[1]),
                                 _mm256_set1_epi16(of_channel[2])};
        __m256i offset = _mm256_set1_epi16(mix->offsets[channel]);
        uint8_t *to = rgb.first + channel * rgb.channel_step;
        for (size_t x = 0; x < (size_t)width; x++, to += rgb.column_step) {
            __m256i mixed = mix_column(planes, x, gains, offset);
            __m128i bytes =
                _mm_packus_epi16(_mm256_castsi256_si128(mixed), _mm256_extracti128_si256(mixed, 1));
            _mm_storeu_si128((void *)to, bytes);
        }
    }
}

/* Transposing ---------------------------------------------------------------------------------
 *
 * Each half of a vector holds a row of its own square of N by N values. Interleaving the first N/2
 * vectors with the others, log2(N) times over, transposes both squares. */

STEP void interleave_words(const __m256i from[8], __m256i to[8]) {
#pragma GCC unroll 4
    for (int i = 0; i < 4; i++) {
        to[2 * i] = _mm256_unpacklo_epi16(from[i], from[i + 4]);
        to[2 * i + 1] = _mm256_unpackhi_epi16(from[i], from[i + 4]);
    }
}

STEP void interleave_bytes(const __m256i from[16], __m256i to[16]) {
#pragma GCC unroll 8
    for (int i = 0; i < 8; i++) {
        to[2 * i] = _mm256_unpacklo_epi8(from[i], from[i + 8]);
        to[2 * i + 1] = _mm256_unpackhi_epi8(from[i], from[i + 8]);
    }
}

STEP __m256i load_halves(const void *low, const void *high) {
    return _mm256_loadu2_m128i(high, low);
}

KERNEL void rows_to_columns(const int16_t *rows, int width, int16_t *columns) {
    __m256i a[8], b[8];
    for (int x = 0; x < width; x += 8) {
#pragma GCC unroll 8
        for (int y = 0; y < 8; y++)
            a[y] = load_halves(rows + y * width + x, rows + (y + 8) * width + x);
        interleave_words(a, b);
        interleave_words(b, a);
        interleave_words(a, b);
#pragma GCC unroll 8
        for (int i = 0; i < 8; i++)
            store(columns + (x + i) * FP_BAND, b[i]);
    }
}

KERNEL void columns_to_rows(const uint8_t *columns, int width, int height, uint8_t *rows) {
    enum { WIDTH = 32 };
    if (width < WIDTH || height < FP_BAND) {
        fp_plain_kernels.columns_to_rows(columns, width, height, rows);
        return;
    }
    __m256i a[16], b[16];
    for (int next = 0; next < width; next += WIDTH) {
        int x = FP_MIN(next, width - WIDTH);
        const uint8_t *at = columns + x * FP_BAND;
#pragma GCC unroll 16
        for (int i = 0; i < 16; i++)
            a[i] = load_halves(at + i * FP_BAND, at + (i + 16) * FP_BAND);
        interleave_bytes(a, b);
        interleave_bytes(b, a);
        interleave_bytes(a, b);
        interleave_bytes(b, a);
#pragma GCC unroll 16
        for (int y = 0; y < FP_BAND; y++)
            store(rows + y * width + x, a[y]);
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
