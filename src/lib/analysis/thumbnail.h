/* Thumbnails, and how much two of them differ. A thumbnail is a picture scaled to 64x36, whatever
 * its size, bit depth and colour range. Its luma runs from 0 to 255. */
#ifndef FP_ANALYSIS_THUMBNAIL_H
#define FP_ANALYSIS_THUMBNAIL_H

#include "lib/util/array.h"
#include "lib/video/scale/planes.h"

enum {
    FP_THUMB_WIDTH = 64,
    FP_THUMB_HEIGHT = 36,
    FP_THUMB_LUMA = FP_THUMB_WIDTH * FP_THUMB_HEIGHT,
    FP_THUMB_CHROMA = FP_THUMB_LUMA / 2,
    FP_BRIGHTEST_BLACK = 40,
    FP_DARKEST_WHITE = 235,
    FP_THUMB_SIZE = FP_THUMB_LUMA + FP_THUMB_CHROMA,
};

/* Black bars: how many columns are black at both the left and the right, and how many rows at both
 * the top and the bottom. */
typedef struct {
    int columns, rows;
} fp_bars;

typedef struct {
    uint8_t pixels[FP_THUMB_SIZE]; /* Y, then U and V at half the width and height */
    fp_bars bars;
    float mean, deviation; /* the mean and standard deviation of the luma, with any bars */
    bool is_flat;          /* one colour inside its bars, apart from a small logo or caption */
    bool is_blank;         /* flat, and black or white, as in the middle of a fade */
} fp_thumbnail;

/* `scratch` is working memory, which is kept from call to call. False if memory has run out. */
bool fp_make_thumbnail(fp_thumbnail *thumbnail, const fp_planes *planes, fp_byte_array *scratch);

/* The luma inside the bars, stretched to a thumbnail's size. It is written to `memory`, unless
 * there are no bars. */
const uint8_t *fp_luma_within(const fp_thumbnail *thumbnail, fp_bars bars,
                              uint8_t memory[FP_THUMB_LUMA]);

/* The mean absolute difference of the luma, with any bars. */
float fp_luma_difference(const fp_thumbnail *a, const fp_thumbnail *b);

/* Gives each level of `a`'s luma the level of the same rank in `b`'s. That undoes a change of light
 * between them, and no motion. */
void fp_match_light(const fp_thumbnail *a, const fp_thumbnail *b, uint8_t matched[FP_THUMB_LUMA]);

/* How different two pictures are, after allowing for brightness, contrast, motion and black bars.
 * Consecutive frames of a shot are mostly under 5 apart, and two shots mostly over 15. To save
 * time, the motion search stops once the distance is known to be under `enough`. */
float fp_distance(const fp_thumbnail *a, const fp_thumbnail *b, float enough);

/* The bars that both thumbnails have. */
fp_bars fp_shared_bars(const fp_thumbnail *a, const fp_thumbnail *b);

/* The earth mover's distance between their histograms of luma and chroma. Motion within the picture
 * hardly changes it. */
float fp_histogram_distance(const fp_thumbnail *a, const fp_thumbnail *b);

/* The share of the picture, from 0 to 1, that their difference is spread over. */
float fp_changed_share(const fp_thumbnail *a, const fp_thumbnail *b);

#endif
