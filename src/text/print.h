/* Numbers and users' text, appended to a buffer. */
#ifndef FP_TEXT_PRINT_H
#define FP_TEXT_PRINT_H

#include <stdarg.h>

#include "lib/util/text.h"
#include "text/buffer.h"

void fp_put_int(fp_buffer *out, int64_t value);

/* The values with commas between them. */
void fp_put_ints(fp_buffer *out, const int64_t *values, size_t count);

/* Rounded to six decimals, without trailing zeros but the first: 4.0, 1.001. */
void fp_put_seconds(fp_buffer *out, double seconds);

/* Appends text with control characters and stray bytes as backslash escapes, so that it stays on
 * one line and cannot drive a terminal. */
void fp_put_printable(fp_buffer *out, fp_text text);

/* Appends one printable line for standard error, after the program's name. */
void fp_put_note(fp_buffer *out, const char *format, va_list arguments)
    __attribute__((format(printf, 2, 0)));

#endif
