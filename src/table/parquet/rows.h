/* A Parquet file's rows as JSON, put together from the entries of its leaves. */
#ifndef FP_TABLE_PARQUET_ROWS_H
#define FP_TABLE_PARQUET_ROWS_H

#include "lib/parquet/leaf.h"
#include "text/buffer.h"

typedef struct fp_row_field fp_row_field;

/* Binary leaves are left out, and so is a column that has no others. */
typedef struct {
    const fp_parquet *file;
    fp_row_field *fields;           /* one for each node of the schema */
    fp_ints columns, nested_leaves; /* those that are read, by their places in `fields` */
    int64_t row;                    /* that is being read */
    int64_t next_row, group_end;
    size_t row_start;  /* in the output */
    size_t most_bytes; /* of a row: the usual limit, unless the caller raises it */

    int64_t lost_until; /* after a failure: the first row that does not share it */
} fp_parquet_rows;

/* `is_skipped` says which further columns to leave out, and may be NULL. */
void fp_parquet_rows_open(fp_parquet_rows *rows, const fp_parquet *file,
                          bool (*is_skipped)(const fp_node *column, const void *context),
                          const void *context);

const fp_node *fp_parquet_rows_column(const fp_parquet_rows *rows, size_t place);

/* Each appends a row: its columns' values, each ended by a NUL; or one object. */
bool fp_put_row_values(fp_parquet_rows *rows, int64_t row, fp_buffer *out, fp_error *error);
bool fp_put_row_object(fp_parquet_rows *rows, int64_t row, fp_buffer *out, fp_error *error);

/* Also takes a zeroed one, and leaves that. */
void fp_parquet_rows_close(fp_parquet_rows *rows);

#endif
