/* How a Parquet file's rows are asked for, so that one process can read them for another. */
#ifndef FP_TABLE_PARQUET_FEED_H
#define FP_TABLE_PARQUET_FEED_H

#include "table/format.h"
#include "table/parquet/rows.h"
#include "table/parquet/video_column.h"
#include "table/row.h"
#include "table/stream.h"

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

/* Answers requests for a Parquet file's rows. It reads what users give, so it runs in a worker. */

/* Start with a zeroed one, which must not move. It keeps its file open for the next request. */
typedef struct {
    fp_buffer path;
    bool is_list;
    fp_source source;
    fp_parquet file;
    fp_video_column videos;
    fp_parquet_rows rows;
    fp_buffer problem;
} fp_parquet_server;

/* Replaces the contents of `out`. */
void fp_parquet_serve(fp_parquet_server *server, const fp_inputs *inputs, fp_heartbeat heartbeat,
                      fp_text request, fp_buffer *out);

void fp_parquet_server_free(fp_parquet_server *server);

/* A Parquet file's rows as a series of items, which a helper reads a batch at a time. */

/* Start with the first group set and the rest zeroed. It must not move. */
typedef struct {
    const fp_inputs *inputs;
    bool is_list;
    fp_parquet_helper helper; /* without a `call`, the file is read in the calling thread */
    fp_waiter waiter;

    fp_parquet_answer description;
    fp_buffer columns;
    fp_error fault; /* FP_OK, or why the rows ended early */

    fp_buffer request, answer, problem;
    size_t offset; /* of the answer's next item */
    int64_t next_row, group_end;
    fp_parquet_server own_server;
} fp_parquet_feed;

/* Gives the feed its description and columns, or its fault. `shown_path` starts its cells' paths.
 * Needs fp_parquet_feed_close either way. */
bool fp_parquet_feed_open(fp_parquet_feed *feed, const char *path, fp_text shown_path);

/* The item is valid until the next call. False at the end. */
bool fp_parquet_feed_next(fp_parquet_feed *feed, fp_item *item);

void fp_parquet_feed_close(fp_parquet_feed *feed);

#endif
