/* The column of a Parquet file that holds its videos. */
#ifndef FP_TABLE_PARQUET_VIDEO_COLUMN_H
#define FP_TABLE_PARQUET_VIDEO_COLUMN_H

#include "lib/parquet/leaf.h"
#include "table/inputs.h"

/* It must not move. */
typedef struct {
    const fp_node *node;        /* NULL where the rows stand for no videos of their own */
    fp_leaf_reader bytes, path; /* `path` has no leaf unless the column is a struct with one */
    int64_t lost_until;         /* after a failure: the first row that does not share it */
} fp_video_column;

/* Fills a zeroed one. A file that `is_list` has none where its rows name their videos. */
bool fp_choose_video_column(fp_video_column *column, const fp_parquet *file,
                            const fp_inputs *inputs, bool is_list, fp_error *error);

/* Gives *path the path that a row has in the place of bytes, or leaves it empty. */
bool fp_find_outside_video(fp_video_column *column, int64_t row, fp_text *path, fp_error *error);

void fp_video_column_free(fp_video_column *column);

#endif
