/* Loops over pixels: reading a row of any bit depth as 8 bits, and the few loops that are hot
 * enough to be written for SSE2. Those also have plain C versions, which give the same numbers, and
 * whose inner loops have a fixed length so that compilers vectorise them for ARM. Defining
 * FP_PLAIN_KERNELS selects them on any CPU. */
#ifndef FP_ANALYSIS_PIXELS_H
#define FP_ANALYSIS_PIXELS_H

#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "lib/util/array.h"
#include "lib/video/scale/planes.h"

enum { FP_VECTOR = 16, FP_BLOCK_WIDTH = 8, FP_BLOCK_HEIGHT = 6 };

/* How far to search for a block that has moved, in pixels to each side. */
typedef struct {
    int across, down;
} fp_search_range;

/* FP_VECTOR bytes that keep the first `count` of as many others, and clear the rest. */
static inline const uint8_t *fp_mask_of(int count) {
    static const uint8_t masks[2 * FP_VECTOR] = {255, 255, 255, 255, 255, 255, 255, 255,
                                                 255, 255, 255, 255, 255, 255, 255, 255};
    return masks + FP_VECTOR - count;
}

#if defined(__SSE2__) && !defined(FP_PLAIN_KERNELS)
#include <emmintrin.h>

static inline __m128i fp_load(const uint8_t *at) {
    return _mm_loadu_si128((const void *)at);
}

static inline uint32_t fp_add_halves(__m128i sums) {
    return (uint32_t)_mm_cvtsi128_si32(_mm_add_epi32(sums, _mm_unpackhi_epi64(sums, sums)));
}

/* The sum of the means of a[i] and b[i]. It may read up to FP_VECTOR bytes past `count`. */
static inline uint32_t fp_sum_of_means(const uint8_t *a, const uint8_t *b, int count) {
    __m128i zero = _mm_setzero_si128(), sums = zero;
    for (; count > FP_VECTOR; count -= FP_VECTOR, a += FP_VECTOR, b += FP_VECTOR)
        sums = _mm_add_epi32(sums, _mm_sad_epu8(_mm_avg_epu8(fp_load(a), fp_load(b)), zero));
    __m128i rest = _mm_avg_epu8(fp_load(a), fp_load(b));
    rest = _mm_and_si128(rest, fp_load(fp_mask_of(count)));
    return fp_add_halves(_mm_add_epi32(sums, _mm_sad_epu8(rest, zero)));
}

/* The sum of absolute differences. `count` must be a multiple of FP_VECTOR. */
static inline uint32_t fp_sum_of_differences(const uint8_t *a, const uint8_t *b, int count) {
    __m128i sums = _mm_setzero_si128();
    for (int i = 0; i < count; i += FP_VECTOR)
        sums = _mm_add_epi32(sums, _mm_sad_epu8(fp_load(a + i), fp_load(b + i)));
    return fp_add_halves(sums);
}

/* A motion search for the two blocks that lie side by side at `blocks`. Finds each one's best match
 * within `range` of `near`, and returns the sum of their absolute differences. */
static inline uint32_t fp_match_two_blocks(const uint8_t *blocks, const uint8_t *near,
                                           ptrdiff_t stride, fp_search_range range) {
    __m128i best = _mm_set1_epi16(INT16_MAX), rows[FP_BLOCK_HEIGHT];
    for (int y = 0; y < FP_BLOCK_HEIGHT; y++)
        rows[y] = fp_load(blocks + y * stride);
    for (int down = -range.down; down <= range.down; down++) {
        for (int across = -range.across; across <= range.across; across++) {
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
    for (; count > 0; count -= FP_VECTOR, a += FP_VECTOR, b += FP_VECTOR) {
        const uint8_t *mask = fp_mask_of(FP_MIN(count, FP_VECTOR));
        uint16_t part = 0;
        for (int i = 0; i < FP_VECTOR; i++)
            part += (uint8_t)((a[i] + b[i] + 1) >> 1) & mask[i];
        sum += part;
    }
    return sum;
}

static inline uint32_t fp_sum_of_differences(const uint8_t *a, const uint8_t *b, int count) {
    int sum = 0;
    for (int i = 0; i < count; i++)
        sum += abs(a[i] - b[i]);
    return (uint32_t)sum;
}

static inline uint32_t fp_match_block(const uint8_t *block, const uint8_t *near, ptrdiff_t stride,
                                      fp_search_range range) {
    uint32_t best = UINT32_MAX;
    for (int down = -range.down; down <= range.down; down++) {
        for (int across = -range.across; across <= range.across; across++) {
            const uint8_t *moved = near + down * stride + across;
            uint32_t sum = 0;
#pragma GCC unroll 6
            for (int y = 0; y < FP_BLOCK_HEIGHT; y++)
                sum +=
                    fp_sum_of_differences(block + y * stride, moved + y * stride, FP_BLOCK_WIDTH);
            best = FP_MIN(best, sum);
        }
    }
    return best;
}

static inline uint32_t fp_match_two_blocks(const uint8_t *blocks, const uint8_t *near,
                                           ptrdiff_t stride, fp_search_range range) {
    return fp_match_block(blocks, near, stride, range) +
           fp_match_block(blocks + FP_BLOCK_WIDTH, near + FP_BLOCK_WIDTH, stride, range);
}

#endif

enum { FP_WHITE = 255, FP_LIMITED_BLACK = 16, FP_LIMITED_SPAN = 219 };

static inline int fp_black_of(const fp_planes *planes) {
    return planes->is_full_range ? 0 : FP_LIMITED_BLACK;
}

/* The difference between black and white, in 8 bits. */
static inline int fp_span_of(const fp_planes *planes) {
    return planes->is_full_range ? FP_WHITE : FP_LIMITED_SPAN;
}

/* How many bytes fp_row needs for its `memory`. */
static inline size_t fp_row_size(const fp_plane *plane) {
    return (size_t)plane->width + 2 * (size_t)FP_VECTOR;
}

/* Rounds a deeper sample to 8 bits. */
static inline uint8_t fp_narrow(uint16_t sample, int shift) {
    uint16_t rounded = (uint16_t)((uint16_t)((sample >> (shift - 1)) + 1) >> 1);
    return (uint8_t)FP_MIN(rounded, FP_WHITE);
}

/* Row `y` in 8 bits, either in place or copied to `memory`. It is safe to read up to FP_VECTOR
 * bytes past its end. */
static inline const uint8_t *fp_row(const fp_plane *plane, int y, uint8_t *restrict memory) {
    const uint8_t *row = plane->data + y * plane->stride;
    bool has_room = plane->stride >= FP_VECTOR && y + 1 < plane->height;
    if (plane->depth == 8)
        return has_room ? row : memcpy(memory, row, (size_t)plane->width);
    const uint16_t *restrict samples = (const void *)row;
    int shift = plane->depth - 8, width = plane->width, x = 0;
    /* The inner loop has a fixed length so that compilers vectorise it. */
    for (; x + FP_VECTOR <= width; x += FP_VECTOR)
        for (int i = 0; i < FP_VECTOR; i++)
            memory[x + i] = fp_narrow(samples[x + i], shift);
    for (; x < width; x++)
        memory[x] = fp_narrow(samples[x], shift);
    return memory;
}

#endif
