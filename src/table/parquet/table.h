/* A Parquet table as one series of rows, whether it is one file or a folder of parts. */
#ifndef FP_TABLE_PARQUET_TABLE_H
#define FP_TABLE_PARQUET_TABLE_H

#include "table/parquet/feed.h"
#include "table/parquet/parts.h"

/* Start with the first group set and the rest zeroed. It must not move. */
typedef struct {
    const fp_inputs *inputs; /* whose `list` is the table */
    fp_parquet_helper helper;
    fp_waiter waiter;
    fp_parts parts; /* none for one file; the table frees them */

    fp_parquet_answer description; /* of the first part that has rows */
    fp_buffer columns;             /* each ended by a NUL: that part's, and then the folders' */
    size_t column_count;
    fp_error fault; /* FP_OK, or why the rows ended early */

    fp_parquet_feed feed; /* of the current part */
    size_t part, described_part;
    size_t own_columns_size; /* the size of those in `columns` that the files hold */
    int64_t rows_before;     /* in the earlier parts */
    fp_buffer shown_path;    /* what the paths of its cells start with */
    fp_ints order; /* where the part has each column; empty if it has them in the same order */
    fp_ints cell_starts;
    fp_buffer path, partition_values, row, ordered_row;
} fp_parquet_table;

/* Gives the table its description and columns, or its fault. Needs fp_parquet_table_close either
 * way. */
bool fp_parquet_table_open(fp_parquet_table *table);

/* The item is valid until the next call. A part that is damaged, or has other columns, comes as one
 * problem. False at the end. */
bool fp_parquet_table_next(fp_parquet_table *table, fp_item *item);

void fp_parquet_table_close(fp_parquet_table *table);

#endif
