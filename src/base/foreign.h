/* Files that people hand over by mistake, known by their first bytes. */
#ifndef FP_BASE_FOREIGN_H
#define FP_BASE_FOREIGN_H

#include "base/buffer.h"

/* What the file is and what to do instead, or NULL. */
const char *fp_foreign_advice(fp_text head);

#endif
