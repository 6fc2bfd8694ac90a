/* Dissolves: frames that are a mix of two unlike pictures, before and after them. */
#ifndef FP_ANALYSIS_DISSOLVES_H
#define FP_ANALYSIS_DISSOLVES_H

#include "lib/analysis/findings.h"
#include "lib/analysis/series.h"

/* Whether the look at `place` is well inside a dissolve, which *cut then is. It uses the looks in
 * `places`, whose hard cuts must be known. */
bool fp_find_dissolve(const fp_series *series, int64_t place, fp_range places, double sensitivity,
                      fp_cut *cut);

#endif
