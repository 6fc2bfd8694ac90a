/* Paths built from a row: {label}/{id}_{start:06d}.mp4. {{ and }} are the braces themselves. */
#ifndef FP_TABLE_TEMPLATE_H
#define FP_TABLE_TEMPLATE_H

#include "lib/util/error.h"
#include "lib/util/text.h"
#include "text/buffer.h"

/* Gives the value of a name, valid until the next call. */
typedef bool fp_template_lookup(void *context, fp_text name, fp_text *value, fp_error *error);

/* Appends the result. A fault in the template itself is FP_FATAL. */
bool fp_template_expand(const char *template, fp_template_lookup *lookup, void *context,
                        fp_buffer *out, fp_error *error);

bool fp_template_check(const char *template, fp_error *error);

#endif
