/* Ratios, and numbers from text. Nothing here depends on the locale. */
#ifndef FP_UTIL_NUMBER_H
#define FP_UTIL_NUMBER_H

#include <stdbool.h>

#include "lib/util/text.h"

__extension__ typedef __int128 fp_int128;
__extension__ typedef unsigned __int128 fp_uint128;

typedef struct {
    int64_t num, den;
} fp_ratio;

static inline double fp_ratio_value(fp_ratio ratio) {
    return (double)ratio.num / (double)ratio.den;
}

/* A finite decimal number, with or without an exponent. */
bool fp_parse_real(fp_text text, double *value);

/* A whole number below 10^18, also when written as a float (240.0, 1e3). */
bool fp_parse_int(fp_text text, int64_t *value);

/* A positive decimal (to nine places) or a fraction such as 30000/1001. */
bool fp_parse_ratio(fp_text text, fp_ratio *value);

#endif
