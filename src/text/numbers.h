/* Numbers to and from text, fast enough for catalogs of many millions of rows. */
#ifndef FP_TEXT_NUMBERS_H
#define FP_TEXT_NUMBERS_H

#include "lib/util/text.h"
#include "text/buffer.h"

void fp_put_int(fp_buffer *out, int64_t value);

/* Appends the values with commas between them. */
void fp_put_ints(fp_buffer *out, const int64_t *values, size_t count);

/* Appends a number rounded to six decimals, with at least one decimal: 4.0, 1.001. */
void fp_put_seconds(fp_buffer *out, double seconds);

/* Appends the fewest digits that read back as `value`, always as a float: 25.0,
 * 29.97002997002997. */
void fp_put_real(fp_buffer *out, double value);

/* Like fp_parse_real, with a cache for long values that recur, such as frame rates. */
bool fp_parse_repeated_real(fp_text text, double *value);

/* A double has no more than this many significant digits. */
enum { FP_DOUBLE_DIGITS = 17 };

/* A decimal number as its digits, to compare numbers that a double would round, such as long ids.
 * Its magnitude is 0.DIGITS times ten to the power of `exponent`. */
typedef struct {
    int sign;       /* 0 for zero */
    fp_text digits; /* from the first nonzero one to the last; may include the point */
    size_t digit_count;
    size_t written_digits; /* including trailing zeros */
    int64_t exponent;
} fp_decimal;

/* Whether a number is written with a point or an exponent, rather than as an integer. */
static inline bool fp_is_written_as_real(fp_text text) {
    return fp_text_count(text, '.') || fp_text_count(text, 'e') || fp_text_count(text, 'E');
}

/* The text must be one that fp_parse_real accepts. The result points into it. */
fp_decimal fp_decimal_of(fp_text text);

/* Negative if `a` is less than `b`, 0 if they are equal, and positive if it is greater. */
int fp_compare_decimals(fp_decimal a, fp_decimal b);

/* Whether a positive frame rate, once a ratio of whole numbers, seems to have lost digits in a
 * spreadsheet or in pandas, as 29.97003 has. In doubt, the answer is true. */
bool fp_rate_looks_rounded(double rate);

#endif
