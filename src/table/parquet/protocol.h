/* How a Parquet file's rows are asked for, so that one process can read them for another. */
#ifndef FP_TABLE_PARQUET_PROTOCOL_H
#define FP_TABLE_PARQUET_PROTOCOL_H

#include "table/item.h"
#include "table/stream.h"

/* The path to open follows, then a NUL, and the path that its cells go by. */
typedef struct {
    bool is_list;   /* it was given as a table, and not as a PATH */
    bool describes; /* the answer is to have the columns, and no rows */
    int64_t first_row;
    uint64_t version; /* that the description gave */
} fp_parquet_request;

/* The columns' names follow, each ended by a NUL, and then the items. */
typedef struct {
    fp_error fault; /* FP_OK unless nothing can be read behind these items */
    int64_t next_row;
    int64_t group_end; /* of that row */

    /* The rest is for a description. */
    uint64_t version, label_hash;
    uint64_t float32_columns; /* as an item has them */
    int64_t rows;
    bool stands_for_videos; /* and so it has no columns here: each item has its own */
    size_t column_count, columns_size;
    fp_error left_out; /* its message names the binary columns that are, if any */
} fp_parquet_answer;

/* The item's text follows. */
typedef struct {
    int64_t line;
    uint32_t size;
    uint8_t kind, cause;
    bool is_cell; /* its video lies in this file */
} fp_parquet_item;

/* Has a request answered, wherever that is safe. The answer lasts until the next call. Where there
 * is none, the cause is FP_CANCELLED if the waiter gave up, and FP_FATAL if the run must end. */
typedef struct {
    bool (*call)(void *context, fp_text request, fp_waiter waiter, fp_text *answer,
                 fp_error *error);
    void *context;
} fp_parquet_helper;

/* An item that stands for rows that cannot be read. */
fp_item fp_lost_rows_item(fp_buffer *memory, fp_text path, bool is_list, fp_range rows,
                          fp_error why);

#endif
