/* Changes of slides and of screens: one still picture gives way to another, with the same
 * background and colours. That is far too small a step for an ordinary cut, and can be told from
 * motion only because nothing moves before or after it. */
#ifndef FP_ANALYSIS_SLIDES_H
#define FP_ANALYSIS_SLIDES_H

#include "lib/analysis/history.h"

/* How long the picture must be still on each side of a change. */
#define FP_STILL_SECONDS 0.25

/* True if the entry is the first of a new slide. It must not be the video's first. */
bool fp_is_slide_change(const fp_history *history, int64_t position, double sensitivity);

/* True if one may lie between `a` and `b`. `earlier` is a picture from that long before `a`. */
bool fp_may_hide_slide_change(const fp_thumbnail *earlier, const fp_thumbnail *a,
                              const fp_thumbnail *b, double sensitivity);

#endif
