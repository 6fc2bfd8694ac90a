/* Hard cuts and jump cuts: a step that stands out among its neighbours, and is no flash. */
#ifndef FP_ANALYSIS_HARD_CUTS_H
#define FP_ANALYSIS_HARD_CUTS_H

#include "lib/analysis/series.h"

/* So many looks must have followed one before it is judged, unless the video ends first. */
enum { FP_LOOKS_FOR_A_CUT = 24 };

/* No cut has a smaller step. */
float fp_least_cut_step(double sensitivity);

/* Whether two pictures that are `step` apart are unlike enough for a cut between them. */
bool fp_may_hide_cut(const fp_thumbnail *a, const fp_thumbnail *b, float step, double sensitivity);

/* Whether the look at `place` is the first of a shot. */
bool fp_is_hard_cut(const fp_series *series, int64_t place, double sensitivity);

/* Whether it is much lighter than the looks shortly before and after it. */
bool fp_is_lit_by_flash(const fp_series *series, int64_t place);

#endif
