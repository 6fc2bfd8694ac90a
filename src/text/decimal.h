/* Decimal numbers by their digits, for those that a double would round. */
#ifndef FP_TEXT_DECIMAL_H
#define FP_TEXT_DECIMAL_H

#include "lib/util/text.h"

/* A double has no more than this many significant digits. */
enum { FP_DOUBLE_DIGITS = 17 };

/* Its size is 0.DIGITS times ten to the `exponent`. */
typedef struct {
    int sign;       /* 0 for zero */
    fp_text digits; /* from the first to the last that is not 0; the point may stand among them */
    size_t digit_count;
    size_t written_digits; /* with the zeros at its end */
    int64_t exponent;
} fp_decimal;

/* Whether a number is written with a point or an exponent, rather than as an integer. */
static inline bool fp_is_written_as_real(fp_text text) {
    return fp_text_count(text, '.') || fp_text_count(text, 'e') || fp_text_count(text, 'E');
}

/* For a text that fp_parse_real takes. The digits lie in it. */
fp_decimal fp_decimal_of(fp_text text);

/* Negative where `a` is less, 0 where they are equal. */
int fp_compare_decimals(fp_decimal a, fp_decimal b);

#endif
