/* Which format a list is in. */
#ifndef FP_TABLE_DETECT_H
#define FP_TABLE_DETECT_H

#include "table/format.h"

/* For a list whose stream is open: sets its format, and starts that. */
bool fp_detect_format(fp_list *list, fp_error *error);

#endif
