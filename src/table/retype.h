/* A manifest's row as a record again, whatever format it was saved in. */
#ifndef FP_TABLE_RETYPE_H
#define FP_TABLE_RETYPE_H

#include "table/row.h"

/* Opens an object with all of the row's fields but `files`. framepick's own get their types back,
 * and `indices` are the row's, as they were read. */
void fp_put_retyped_row(fp_buffer *out, const fp_row *row, const fp_ints *indices,
                        fp_buffer *scratch);

#endif
