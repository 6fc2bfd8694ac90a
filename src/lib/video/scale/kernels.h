/* The scaler's loops over pixels. They exist in plain C and for AVX2. Both use the same whole
 * numbers, so they give the same bytes.
 *
 * They work on a band of FP_BAND rows. A "column" is the FP_BAND values of a band that lie above
 * each other, stored side by side, so that one vector holds it. Between the steps a sample is an
 * int16_t of FP_SAMPLE_BITS, whatever the video's depth. */
#ifndef FP_VIDEO_SCALE_KERNELS_H
#define FP_VIDEO_SCALE_KERNELS_H

#include "lib/video/scale/weights.h"

enum { FP_BAND = 16, FP_SAMPLE_BITS = 14, FP_GAIN_BITS = 13, FP_MIX_BITS = 4 };

/* The part of a plane that the box needs. */
typedef struct {
    const uint8_t *first; /* the sample that the weights count from */
    ptrdiff_t stride;
    int width;
    int depth; /* in bits; above 8, a sample is a uint16_t */
} fp_samples;

/* Rows of the scaled picture, before it is turned. */
typedef struct {
    int top, height; /* at most FP_BAND high */
} fp_band;

/* The samples from one row of a band to the next. */
static inline int fp_band_stride(int width) {
    return (width + FP_BAND - 1) / FP_BAND * FP_BAND;
}

/* Turns three planes into red, green and blue. A channel is its offset plus each plane's sample
 * times its gain. Gains have FP_GAIN_BITS after the point, and offsets FP_MIX_BITS. */
typedef struct {
    int16_t gains[3][3], offsets[3];
} fp_colour_mix;

/* Columns of bytes. Channel c of column x is at `first + x * column_step + c * channel_step`. */
typedef struct {
    uint8_t *first;
    size_t column_step, channel_step;
} fp_rgb_columns;

/* In the order in which a band passes through them. */
typedef struct {
    /* Scales from top to bottom: makes the band's rows, each as wide as the samples. */
    void (*blend_rows)(const fp_samples *samples, const fp_weights *weights, fp_band band,
                       int16_t *rows);
    /* Turns FP_BAND rows into columns. `width` is a multiple of FP_BAND. */
    void (*rows_to_columns)(const int16_t *rows, int width, int16_t *columns);
    /* Scales from left to right: makes a column for each pixel of the weights. */
    void (*blend_columns)(const int16_t *columns, const fp_weights *weights, int16_t *blended);
    void (*mix_colours)(int16_t *const planes[3], int width, const fp_colour_mix *mix,
                        fp_rgb_columns rgb);
    /* Turns `width` columns of bytes into FP_BAND rows. */
    void (*columns_to_rows)(const uint8_t *columns, int width, uint8_t *rows);
} fp_kernels;

extern const fp_kernels fp_plain_kernels;

/* The fastest kernels that this CPU can run. Defining FP_PLAIN_KERNELS selects the plain ones on
 * any CPU. */
const fp_kernels *fp_fastest_kernels(void);

#endif
