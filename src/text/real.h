/* Numbers with a fraction, to and from text, at the pace of a catalog's rows. */
#ifndef FP_TEXT_REAL_H
#define FP_TEXT_REAL_H

#include "text/buffer.h"

/* The fewest digits that read back as `value`, always as a float: 25.0, 29.97002997002997. */
void fp_put_real(fp_buffer *out, double value);

/* fp_parse_real, for a column that holds the same long values again and again. */
bool fp_parse_repeated_real(fp_text text, double *value);

#endif
