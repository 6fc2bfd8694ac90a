/* Finding where shots end: at hard cuts, fades and dissolves.
 *
 * The detector follows a history of thumbnails as it grows. It judges an entry only once enough
 * later ones have arrived: first for a hard cut or a flash, and later, when the hard cuts around it
 * are known, for a fade or a dissolve. docs/scenes.md describes the method. */
#ifndef FP_ANALYSIS_CUTS_H
#define FP_ANALYSIS_CUTS_H

#include "framepick.h"
#include "lib/analysis/history.h"

typedef struct {
    int64_t frame; /* the first frame of the new shot */
    fp_range
        transition; /* the frames of a fade or dissolve; for a hard cut, empty and at `frame` */
    float strength; /* of two cuts that are too close together, the stronger one is kept */
} fp_cut;

typedef struct {
    fp_cut *at;
    size_t count, capacity;
} fp_cuts;

/* The state of the search for fades. */
typedef struct {
    bool is_in_run;          /* of blank frames */
    fp_range fade_out;       /* it ends at the run's first frame */
    int64_t position_before; /* of the last entry before the fade-out, or -1 */
    float contrast_before;   /* how much that entry differs from the blank frames */
} fp_fade_finder;

/* Set the first three members, and zero the rest. */
typedef struct {
    fp_history *history;
    fp_cuts *cuts; /* the result */
    double sensitivity;

    int64_t next_for_cuts, next_for_transitions; /* the positions that are judged next */
    int64_t shot_start;   /* the first position after the latest cut, flash or blank frame */
    int64_t dissolve_end; /* the frame after the latest dissolve */
    fp_fade_finder fades;
} fp_cut_detector;

/* Call it after each new entry of the history. False if memory has run out. */
bool fp_cut_detector_advance(fp_cut_detector *detector);

/* Call it after the last entry. It judges the remaining entries, sorts the cuts, and joins those
 * that overlap. False if memory has run out. */
bool fp_cut_detector_finish(fp_cut_detector *detector, int64_t frames);

/* The smallest step (the fp_distance between consecutive entries) that can be a hard cut. */
float fp_least_cut_step(double sensitivity);

/* True if two pictures, whose distance is `step`, differ enough that a cut may lie between them. */
bool fp_may_hide_cut(const fp_thumbnail *a, const fp_thumbnail *b, float step, double sensitivity);

#endif
