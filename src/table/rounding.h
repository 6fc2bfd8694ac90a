/* What a spreadsheet or pandas does to a number's last digits. */
#ifndef FP_TABLE_ROUNDING_H
#define FP_TABLE_ROUNDING_H

#include <stdbool.h>

/* For a positive rate that was a ratio of whole numbers when it was written. It errs towards yes.
 */
bool fp_rate_looks_rounded(double rate);

#endif
