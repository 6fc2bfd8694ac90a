/* The weights that scale one axis of a picture. They are those of Pillow, and of PyTorch with
 * antialias=True: when a picture shrinks, the filter widens to cover every pixel. */
#ifndef FP_VIDEO_SCALE_WEIGHTS_H
#define FP_VIDEO_SCALE_WEIGHTS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { FP_WEIGHT_BITS = 14 };

/* One axis of the frame as it is coded. Places are in pixels of luma, and pixel 0 reaches from 0
 * to 1. The stretch from `start` to `end` is scaled to `scaled` pixels, of which `count` are made,
 * from `first` on. Nothing outside the stretch is read. */
typedef struct {
    double start, end;
    int scaled, first, count;
    bool is_reversed; /* the last of them is made first */
    bool is_cubic;
} fp_axis;

/* Where a plane's samples lie on an axis. Each covers 1 << shift pixels of luma, and the first
 * starts `offset_halves` half pixels after the picture does. */
typedef struct {
    int count, shift, offset_halves;
} fp_sample_grid;

/* Pixel i is the weighted sum of `taps` samples, from `first_sample + starts[i]` on. Start with a
 * zeroed one. */
typedef struct {
    int count, taps;
    int first_sample, sample_count; /* all the samples that any pixel needs */
    bool is_two_point;              /* there are two taps, and no weight is negative */
    int *starts;
    int16_t *weights; /* each pixel's add up to 1 << FP_WEIGHT_BITS */
    size_t stride;    /* from one pixel's weights to the next's: even, and padded with zeros */
} fp_weights;

/* Replaces *weights. False if memory has run out. */
bool fp_weights_make(fp_weights *weights, const fp_axis *axis, fp_sample_grid grid);

void fp_weights_free(fp_weights *weights);

#endif
