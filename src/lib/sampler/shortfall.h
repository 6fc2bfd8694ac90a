/* What a video gets that is shorter than a sampler's span. */
#ifndef FP_SAMPLER_SHORTFALL_H
#define FP_SAMPLER_SHORTFALL_H

#include <stdint.h>

#define FP_SHORTFALLS "skip|repeat-last|loop"
enum { FP_SHORT_SKIP, FP_SHORT_REPEAT_LAST, FP_SHORT_LOOP };

/* Step i of a run from frame 0. repeat-last holds the last step that fits, not the last frame. */
static inline int64_t fp_shortfall_index(int rule, int64_t i, int64_t stride, int64_t frames) {
    if (i * stride < frames)
        return i * stride;
    return rule == FP_SHORT_LOOP ? i * stride % frames : (frames - 1) / stride * stride;
}

#endif
