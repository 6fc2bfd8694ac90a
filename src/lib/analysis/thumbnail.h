/* A picture at 64x36, whatever its size, depth and range. Luma runs from 0 to 255. */
#ifndef FP_ANALYSIS_THUMBNAIL_H
#define FP_ANALYSIS_THUMBNAIL_H

#include "lib/util/array.h"
#include "lib/video/planes.h"

enum {
    FP_THUMB_WIDTH = 64,
    FP_THUMB_HEIGHT = 36,
    FP_THUMB_LUMA = FP_THUMB_WIDTH * FP_THUMB_HEIGHT,
    FP_THUMB_CHROMA = FP_THUMB_LUMA / 2,
    FP_BRIGHTEST_BLACK = 40,
    FP_DARKEST_WHITE = 235,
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
    bool is_plain;      /* of one colour inside its bars, but for a small logo or caption */
    bool is_blank;      /* and that is black or white, as in the middle of a fade */
} fp_thumbnail;

/* `scratch` keeps its memory from call to call. False where that has run out. */
bool fp_make_thumbnail(fp_thumbnail *thumbnail, const fp_planes *planes, fp_byte_array *scratch);

/* The luma inside the bars, stretched to a thumbnail's size. It may live in `memory`. */
const uint8_t *fp_luma_within(const fp_thumbnail *thumbnail, fp_bars bars,
                              uint8_t memory[FP_THUMB_LUMA]);

/* Gives the mean and the standard deviation of a thumbnail's worth of luma. */
void fp_measure_luma(const uint8_t *luma, float *mean, float *spread);

/* The mean absolute difference of all the luma. */
float fp_luma_difference(const fp_thumbnail *a, const fp_thumbnail *b);

/* How unlike two pictures are, once brightness, contrast, motion and black bars are allowed for. */

/* Neighbours in a shot are mostly under 5 apart, and two shots mostly over 15. The search for
 * motion ends once the distance is known to be under `enough`. */
float fp_distance(const fp_thumbnail *a, const fp_thumbnail *b, float enough);

/* The bars that both have. */
fp_bars fp_shared_bars(const fp_thumbnail *a, const fp_thumbnail *b);

/* The change in their luma and chroma that no moving of pixels would explain. */
float fp_palette_change(const fp_thumbnail *a, const fp_thumbnail *b);

/* From 0 to 1: how much of the picture their difference is spread over. */
float fp_changed_share(const fp_thumbnail *a, const fp_thumbnail *b);

#endif
