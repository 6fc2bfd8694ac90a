/* Reads one Parquet file's rows as a series of items.
 *
 * A damaged file may crash or hang its reader, so the work has two sides. The feed runs in the
 * thread that lists the inputs, and sends requests. The server runs in a worker, and answers each
 * request with the file's description or with a batch of rows. */
#ifndef FP_TABLE_PARQUET_FEED_H
#define FP_TABLE_PARQUET_FEED_H

#include "table/format.h"
#include "table/parquet/rows.h"
#include "table/parquet/video_column.h"
#include "table/row.h"
#include "table/stream.h"

/* The start of an answer. The column names follow, each ended by a NUL, and then the items. */
typedef struct {
    fp_error fault; /* FP_OK, or why no rows can be read after these items */
    int64_t next_row;
    int64_t group_end; /* the end of the row group that holds `next_row` */

    /* The rest is set only in the answer that describes the file. */
    uint64_t version, label_hash;
    uint64_t float32_columns; /* as in fp_item */
    int64_t rows;
    bool stands_for_videos; /* the rows hold videos, so each item names its own columns */
    size_t column_count, columns_size;
    fp_error left_out; /* a message that names the binary columns that are left out, if any */
} fp_parquet_answer;

/* Zero it before use, and do not move it. It keeps its file open for the next request. */
typedef struct {
    fp_buffer path;
    bool is_list;
    fp_source source;
    fp_parquet file;
    fp_video_column videos;
    fp_parquet_rows rows;
    fp_buffer problem;
} fp_parquet_server;

/* Answers a request. The answer replaces the contents of `out`. */
void fp_parquet_serve(fp_parquet_server *server, const fp_inputs *inputs, fp_heartbeat heartbeat,
                      fp_text request, fp_buffer *out);

void fp_parquet_server_free(fp_parquet_server *server);

/* Set the first four members, and zero the rest. It must not move in memory. */
typedef struct {
    const fp_inputs *inputs;
    bool is_list;
    fp_request_worker worker; /* if it has no `call`, the file is read in the calling thread */
    fp_wait_hook wait_hook;

    fp_parquet_answer description;
    fp_buffer columns;
    fp_error fault; /* FP_OK, or why the rows ended early */

    fp_buffer request, answer, problem;
    size_t offset; /* of the answer's next item */
    int64_t next_row, group_end;
    fp_parquet_server own_server;
} fp_parquet_feed;

/* Sets `description` and `columns`, or on failure `fault`. The paths of videos inside the file will
 * start with `shown_path`. Call fp_parquet_feed_close in either case. */
bool fp_parquet_feed_open(fp_parquet_feed *feed, const char *path, fp_text shown_path);

/* Gives the next item, which is valid until the next call. Returns false at the end or on
 * failure. */
bool fp_parquet_feed_next(fp_parquet_feed *feed, fp_item *item);

void fp_parquet_feed_close(fp_parquet_feed *feed);

#endif
