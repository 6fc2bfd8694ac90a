/* Fades: a run of blank frames, and the ramps that lead into it and out of it. */
#ifndef FP_ANALYSIS_FADES_H
#define FP_ANALYSIS_FADES_H

#include "lib/analysis/findings.h"
#include "lib/analysis/series.h"

/* Start with a zeroed one. */
typedef struct {
    bool is_in_run;
    fp_range fade_out;    /* its end is the run's first frame */
    int64_t place_before; /* of the last look that the fade has not touched, or -1 */
    float contrast_before;
} fp_fade_finder;

/* Takes each place in turn, and adds the cuts of a run that ends there. False where memory has run
 * out. */
bool fp_find_fades(fp_fade_finder *finder, const fp_series *series, int64_t place, fp_cuts *cuts);

/* After the last place, for a video that ends blank. */
bool fp_finish_fades(const fp_fade_finder *finder, const fp_series *series, int64_t frames,
                     fp_cuts *cuts);

#endif
