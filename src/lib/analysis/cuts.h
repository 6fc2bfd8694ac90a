/* Hard cuts and jump cuts: a step that stands out among its neighbours, and is no flash. */
#ifndef FP_ANALYSIS_CUTS_H
#define FP_ANALYSIS_CUTS_H

#include "lib/analysis/history.h"

typedef struct {
    int64_t frame;  /* the new shot's first */
    fp_range blend; /* the frames of a fade or dissolve; for a hard cut, none, at `frame` */
    float strength; /* of two cuts that are too near each other, the stronger one stays */
} fp_cut;

typedef struct {
    fp_cut *at;
    size_t count, capacity;
} fp_cuts;

/* False where memory has run out. */
static inline bool fp_cuts_add(fp_cuts *cuts, fp_cut cut) {
    if (!FP_TRY_RESERVE(cuts, 1))
        return false;
    cuts->at[cuts->count++] = cut;
    return true;
}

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

/* Fades: a run of blank frames, and the ramps that lead into it and out of it. */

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

/* Dissolves: frames that are a mix of two unlike pictures, before and after them. */

/* Whether the look at `place` is well inside a dissolve, which *cut then is. It uses the looks in
 * `places`, whose hard cuts must be known. */
bool fp_find_dissolve(const fp_series *series, int64_t place, fp_range places, double sensitivity,
                      fp_cut *cut);

/* Follows a series as it grows, and collects its cuts of all kinds. */

/* Start with the first three set and the rest zeroed. */
typedef struct {
    fp_series *series;
    fp_cuts *cuts;
    double sensitivity;

    int64_t next_for_cuts, next_for_blends; /* places */
    int64_t shot_start;                     /* the place after the latest cut or blank look */
    int64_t blend_end;                      /* the frame after the latest dissolve */
    fp_fade_finder fades;
} fp_detector;

/* After each new look. Both return false where memory has run out. */
bool fp_detector_advance(fp_detector *detector);

/* After the last one: judges the rest, and puts the cuts in order. */
bool fp_detector_finish(fp_detector *detector, int64_t frames);

#endif
