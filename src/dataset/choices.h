/* The options as the command line, a preset and a config gave them. */
#ifndef FP_DATASET_CHOICES_H
#define FP_DATASET_CHOICES_H

#include "lib/sampler/choices.h"
#include "text/buffer.h"

/* Copies `text` and `origin`. */
void fp_choices_add(fp_choices *choices, const char *name, fp_text text, const char *origin,
                    fp_layer layer);

/* Adds to an open JSON object what each option of a table comes to, unless it is neutral. */
void fp_choices_describe(const fp_choices *choices, const fp_option *table, fp_buffer *out);

void fp_choices_free(fp_choices *choices);

#endif
