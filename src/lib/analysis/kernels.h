/* The loops over pixels that a profile asks vector code for. Each gives the same numbers with
 * SSE2 as without, which FP_PLAIN_KERNELS asks for. */
#ifndef FP_ANALYSIS_KERNELS_H
#define FP_ANALYSIS_KERNELS_H

#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#include "lib/util/array.h"

enum { FP_VECTOR = 16, FP_BLOCK_WIDTH = 8, FP_BLOCK_HEIGHT = 6 };

/* How far a block may have moved, to each side. */
typedef struct {
    int across, down;
} fp_reach;

#if defined(__SSE2__) && !defined(FP_PLAIN_KERNELS)
#include <emmintrin.h>

static inline __m128i fp_load(const uint8_t *at) {
    return _mm_loadu_si128((const void *)at);
}

static inline uint32_t fp_add_halves(__m128i sums) {
    return (uint32_t)_mm_cvtsi128_si32(_mm_add_epi32(sums, _mm_unpackhi_epi64(sums, sums)));
}

/* Both rows may be read up to a vector past `count`. */
static inline uint32_t fp_sum_of_means(const uint8_t *a, const uint8_t *b, int count) {
    static const uint8_t masks[2 * FP_VECTOR] = {255, 255, 255, 255, 255, 255, 255, 255,
                                                 255, 255, 255, 255, 255, 255, 255, 255};
    __m128i zero = _mm_setzero_si128(), sums = zero;
    for (; count > FP_VECTOR; count -= FP_VECTOR, a += FP_VECTOR, b += FP_VECTOR)
        sums = _mm_add_epi32(sums, _mm_sad_epu8(_mm_avg_epu8(fp_load(a), fp_load(b)), zero));
    __m128i rest = _mm_avg_epu8(fp_load(a), fp_load(b));
    rest = _mm_and_si128(rest, fp_load(masks + FP_VECTOR - count));
    return fp_add_halves(_mm_add_epi32(sums, _mm_sad_epu8(rest, zero)));
}

/* `count` is a multiple of FP_VECTOR. */
static inline uint32_t fp_sum_of_differences(const uint8_t *a, const uint8_t *b, int count) {
    __m128i sums = _mm_setzero_si128();
    for (int i = 0; i < count; i += FP_VECTOR)
        sums = _mm_add_epi32(sums, _mm_sad_epu8(fp_load(a + i), fp_load(b + i)));
    return fp_add_halves(sums);
}

/* For the two blocks side by side at `blocks`: the sum of each one's least difference from a block
 * within reach of `near`. */
static inline uint32_t fp_match_two_blocks(const uint8_t *blocks, const uint8_t *near,
                                           ptrdiff_t stride, fp_reach reach) {
    __m128i best = _mm_set1_epi16(INT16_MAX), rows[FP_BLOCK_HEIGHT];
    for (int y = 0; y < FP_BLOCK_HEIGHT; y++)
        rows[y] = fp_load(blocks + y * stride);
    for (int down = -reach.down; down <= reach.down; down++) {
        for (int across = -reach.across; across <= reach.across; across++) {
            const uint8_t *moved = near + down * stride + across;
            __m128i sums = _mm_setzero_si128();
#pragma GCC unroll 6
            for (int y = 0; y < FP_BLOCK_HEIGHT; y++)
                sums = _mm_add_epi16(sums, _mm_sad_epu8(fp_load(moved + y * stride), rows[y]));
            best = _mm_min_epi16(best, sums);
        }
    }
    return fp_add_halves(best);
}

#else

static inline uint32_t fp_sum_of_means(const uint8_t *a, const uint8_t *b, int count) {
    uint32_t sum = 0;
    for (int i = 0; i < count; i++)
        sum += (uint32_t)(a[i] + b[i] + 1) / 2;
    return sum;
}

static inline uint32_t fp_sum_of_differences(const uint8_t *a, const uint8_t *b, int count) {
    int sum = 0;
    for (int i = 0; i < count; i++)
        sum += abs(a[i] - b[i]);
    return (uint32_t)sum;
}

static inline uint32_t fp_match_block(const uint8_t *block, const uint8_t *near, ptrdiff_t stride,
                                      fp_reach reach) {
    uint32_t best = UINT32_MAX;
    for (int down = -reach.down; down <= reach.down; down++) {
        for (int across = -reach.across; across <= reach.across; across++) {
            const uint8_t *moved = near + down * stride + across;
            uint32_t sum = 0;
            for (int y = 0; y < FP_BLOCK_HEIGHT; y++)
                sum +=
                    fp_sum_of_differences(block + y * stride, moved + y * stride, FP_BLOCK_WIDTH);
            best = FP_MIN(best, sum);
        }
    }
    return best;
}

static inline uint32_t fp_match_two_blocks(const uint8_t *blocks, const uint8_t *near,
                                           ptrdiff_t stride, fp_reach reach) {
    return fp_match_block(blocks, near, stride, reach) +
           fp_match_block(blocks + FP_BLOCK_WIDTH, near + FP_BLOCK_WIDTH, stride, reach);
}

#endif

#endif
