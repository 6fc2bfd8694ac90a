/* JSON Lines into a Parquet file. */
#ifndef FP_TABLE_PARQUET_WRITE_H
#define FP_TABLE_PARQUET_WRITE_H

#include "table/format.h"

/* An fp_format's `convert`. A line that is a list names columns, which the file has even without a
 * record. It reads the lines twice: for their types, and for their values. */
bool fp_write_parquet(fp_source *lines, const fp_outlet *outlet, fp_error *error);

#endif
