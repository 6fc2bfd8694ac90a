/* Parquet's dates and times as JSON strings in ISO 8601, spelled as Python's isoformat does. */
#ifndef FP_TABLE_PARQUET_TIMES_H
#define FP_TABLE_PARQUET_TIMES_H

#include "lib/parquet/schema.h"
#include "text/buffer.h"

/* For a leaf that holds dates, times of day or timestamps. */
void fp_put_iso_time(fp_buffer *out, const fp_node *leaf, int64_t value);

/* Impala's and Spark's: nanoseconds of the day, and a Julian day. */
void fp_put_int96_timestamp(fp_buffer *out, const uint8_t bytes[12]);

#endif
