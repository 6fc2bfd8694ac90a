/* Growing lists of whole numbers. A zeroed one is empty. */
#ifndef FP_UTIL_INTS_H
#define FP_UTIL_INTS_H

#include <stdint.h>

#include "lib/util/memory.h"

typedef struct {
    int64_t *at;
    size_t count, capacity;
} fp_ints;

/* Adds `count` unset values and returns the first; NULL where memory has run out. */
static inline int64_t *fp_ints_try_extend(fp_ints *ints, size_t count) {
    if (!FP_TRY_RESERVE(ints, count))
        return NULL;
    ints->count += count;
    return ints->at + ints->count - count;
}

static inline bool fp_ints_try_add(fp_ints *ints, int64_t value) {
    int64_t *place = fp_ints_try_extend(ints, 1);
    if (place)
        *place = value;
    return place;
}

/* Linear where each value is near its place, as timestamps in decoding order are. */
void fp_ints_sort(fp_ints *ints);

/* In sorted values, how many are below `value`. */
size_t fp_ints_rank(const fp_ints *ints, int64_t value);

void fp_ints_free(fp_ints *ints);

#endif
