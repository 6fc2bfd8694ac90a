/* Numbers and users' text, appended to a buffer. */
#ifndef FP_TEXT_NUMBERS_H
#define FP_TEXT_NUMBERS_H

#include "lib/util/text.h"
#include "text/buffer.h"

void fp_put_int(fp_buffer *out, int64_t value);

/* The values with commas between them. */
void fp_put_ints(fp_buffer *out, const int64_t *values, size_t count);

/* Rounded to six decimals, without trailing zeros but the first: 4.0, 1.001. */
void fp_put_seconds(fp_buffer *out, double seconds);

/* Numbers with a fraction, to and from text, at the pace of a catalog's rows. */

/* The fewest digits that read back as `value`, always as a float: 25.0, 29.97002997002997. */
void fp_put_real(fp_buffer *out, double value);

/* fp_parse_real, for a column that holds the same long values again and again. */
bool fp_parse_repeated_real(fp_text text, double *value);

/* Decimal numbers by their digits, for those that a double would round. */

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

/* What a spreadsheet or pandas does to a number's last digits. */

/* For a positive rate that was a ratio of whole numbers when it was written. It errs towards yes.
 */
bool fp_rate_looks_rounded(double rate);

#endif
