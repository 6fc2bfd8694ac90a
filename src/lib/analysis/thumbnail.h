/* A picture at 64x36, whatever its size, depth and range. Luma runs from 0 to 255. */
#ifndef FP_ANALYSIS_THUMBNAIL_H
#define FP_ANALYSIS_THUMBNAIL_H

#include "lib/util/memory.h"
#include "lib/video/planes.h"

enum {
    FP_THUMB_WIDTH = 64,
    FP_THUMB_HEIGHT = 36,
    FP_THUMB_LUMA = FP_THUMB_WIDTH * FP_THUMB_HEIGHT,
    FP_THUMB_CHROMA = FP_THUMB_LUMA / 2,
    FP_THUMB_SIZE = FP_THUMB_LUMA + FP_THUMB_CHROMA,
};

/* Black lines at both of two opposite edges. */
typedef struct {
    int columns, rows;
} fp_bars;

typedef struct {
    uint8_t pixels[FP_THUMB_SIZE]; /* Y, then U and V at half the width and height */
    fp_bars bars;
    float mean, spread; /* of all the luma; the spread is its standard deviation */
} fp_thumbnail;

/* `scratch` keeps its memory from call to call. False where that has run out. */
bool fp_make_thumbnail(fp_thumbnail *thumbnail, const fp_planes *planes, fp_byte_array *scratch);

/* Gives the mean and the standard deviation of a thumbnail's worth of luma. */
void fp_measure_luma(const uint8_t *luma, float *mean, float *spread);

/* The mean absolute difference of all the luma. */
float fp_luma_difference(const fp_thumbnail *a, const fp_thumbnail *b);

#endif
