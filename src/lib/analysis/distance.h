/* How unlike two pictures are, once brightness, contrast, motion and black bars are allowed for. */
#ifndef FP_ANALYSIS_DISTANCE_H
#define FP_ANALYSIS_DISTANCE_H

#include "lib/analysis/thumbnail.h"

/* Neighbours in a shot are mostly under 5 apart, and two shots mostly over 15. The search for
 * motion ends once the distance is known to be under `enough`. */
float fp_distance(const fp_thumbnail *a, const fp_thumbnail *b, float enough);

/* The bars that both have. */
fp_bars fp_shared_bars(const fp_thumbnail *a, const fp_thumbnail *b);

/* The luma inside the bars, stretched to a thumbnail's size. It may live in `memory`. */
const uint8_t *fp_luma_within(const fp_thumbnail *thumbnail, fp_bars bars,
                              uint8_t memory[FP_THUMB_LUMA]);

/* The share of their pixels, from 0 to 1, that no rearranging would match in colour. */
float fp_colour_change(const fp_thumbnail *a, const fp_thumbnail *b);

#endif
