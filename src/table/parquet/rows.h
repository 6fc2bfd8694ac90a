/* Assembles a Parquet file's rows as JSON. Parquet stores each leaf of the schema as its own column
 * of entries, whose repetition and definition levels say how the values nest. */
#ifndef FP_TABLE_PARQUET_ROWS_H
#define FP_TABLE_PARQUET_ROWS_H

#include "lib/parquet/leaf.h"
#include "text/buffer.h"

typedef struct fp_row_field fp_row_field;

/* A reader of rows. It leaves out binary leaves, and columns that have only such leaves. */
typedef struct {
    const fp_parquet *file;
    fp_row_field *fields;           /* one for each node of the schema */
    fp_ints columns, nested_leaves; /* those that are read, as indices into `fields` */
    int64_t row;                    /* the row that is being read */
    int64_t next_row, group_end;
    size_t row_start;  /* the offset of that row in the output */
    size_t most_bytes; /* the limit for a row: FP_MAX_ROW_BYTES, unless the caller raises it */

    int64_t lost_until; /* after a failure: the first row that may be readable again */
} fp_parquet_rows;

/* `is_skipped` says which further columns to leave out, and may be NULL. */
void fp_parquet_rows_open(fp_parquet_rows *rows, const fp_parquet *file,
                          bool (*is_skipped)(const fp_node *column, const void *context),
                          const void *context);

const fp_node *fp_parquet_rows_column(const fp_parquet_rows *rows, size_t place);

/* Each appends one row: as its columns' JSON values, each ended by a NUL, or as one JSON object. */
bool fp_put_row_values(fp_parquet_rows *rows, int64_t row, fp_buffer *out, fp_error *error);
bool fp_put_row_object(fp_parquet_rows *rows, int64_t row, fp_buffer *out, fp_error *error);

/* Accepts a zeroed reader too, and leaves the reader zeroed. */
void fp_parquet_rows_close(fp_parquet_rows *rows);

#endif
