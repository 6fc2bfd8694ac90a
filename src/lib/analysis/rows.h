/* A plane's rows in 8 bits, whatever its depth. */
#ifndef FP_ANALYSIS_ROWS_H
#define FP_ANALYSIS_ROWS_H

#include <string.h>

#include "lib/analysis/kernels.h"
#include "lib/video/planes.h"

enum { FP_WHITE = 255, FP_LIMITED_BLACK = 16, FP_LIMITED_SPAN = 219 };

static inline int fp_black_of(const fp_planes *planes) {
    return planes->is_full_range ? 0 : FP_LIMITED_BLACK;
}

/* From black to white. */
static inline int fp_span_of(const fp_planes *planes) {
    return planes->is_full_range ? FP_WHITE : FP_LIMITED_SPAN;
}

/* The memory that fp_row needs. */
static inline size_t fp_row_size(const fp_plane *plane) {
    return (size_t)plane->width + 2 * (size_t)FP_VECTOR;
}

static inline uint8_t fp_narrow(uint16_t sample, int shift) {
    uint16_t rounded = (uint16_t)((uint16_t)((sample >> (shift - 1)) + 1) >> 1);
    return (uint8_t)FP_MIN(rounded, FP_WHITE);
}

/* The row, which may be read up to a vector past its end. It may live in `memory`. */
static inline const uint8_t *fp_row(const fp_plane *plane, int y, uint8_t *restrict memory) {
    const uint8_t *row = plane->data + y * plane->stride;
    bool has_room = plane->stride >= FP_VECTOR && y + 1 < plane->height;
    if (plane->depth == 8)
        return has_room ? row : memcpy(memory, row, (size_t)plane->width);
    const uint16_t *restrict samples = (const void *)row;
    int shift = plane->depth - 8, width = plane->width, x = 0;
    /* Compilers make vector code of a loop whose length they know. */
    for (; x + FP_VECTOR <= width; x += FP_VECTOR)
        for (int i = 0; i < FP_VECTOR; i++)
            memory[x + i] = fp_narrow(samples[x + i], shift);
    for (; x < width; x++)
        memory[x] = fp_narrow(samples[x], shift);
    return memory;
}

#endif
