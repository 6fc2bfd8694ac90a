/* Converts JSON Lines to a Parquet file. */
#ifndef FP_TABLE_PARQUET_WRITE_H
#define FP_TABLE_PARQUET_WRITE_H

#include "table/format.h"

/* The `convert` of the parquet format. A line that is a JSON list names columns, which the file
 * then has even if no record does. */
bool fp_write_parquet(fp_source *lines, const fp_outlet *outlet, fp_error *error);

#endif
