/* A Parquet leaf's values as JSON. */
#ifndef FP_TABLE_PARQUET_SCALARS_H
#define FP_TABLE_PARQUET_SCALARS_H

#include "lib/parquet/schema.h"
#include "text/buffer.h"

/* For a leaf that is not binary. A value that has no JSON is FP_BAD_ROW. */
bool fp_put_scalar(fp_buffer *out, const fp_node *leaf, fp_bytes bytes, fp_error *error);

#endif
