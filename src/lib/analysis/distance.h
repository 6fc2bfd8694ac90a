/* How unlike two pictures are, once brightness, contrast, motion and black bars are allowed for. */
#ifndef FP_ANALYSIS_DISTANCE_H
#define FP_ANALYSIS_DISTANCE_H

#include "lib/analysis/thumbnail.h"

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
