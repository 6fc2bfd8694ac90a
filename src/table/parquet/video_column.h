/* Finds the column of a Parquet file that holds its videos. That is a binary column, or Hugging
 * Face's struct of `bytes` and `path`, where a row may have a path instead of bytes. */
#ifndef FP_TABLE_PARQUET_VIDEO_COLUMN_H
#define FP_TABLE_PARQUET_VIDEO_COLUMN_H

#include "lib/parquet/leaf.h"
#include "table/inputs.h"

/* It must not move in memory. */
typedef struct {
    const fp_node *node;        /* NULL if the file holds no videos of its own */
    fp_leaf_reader bytes, path; /* `path` has no leaf unless the column is a struct with one */
    int64_t lost_until;         /* after a failure: the first row that may be readable again */
} fp_video_column;

/* Fills a zeroed `column`. A file given as a table (`is_list`) gets no video column if its rows
 * have paths. */
bool fp_choose_video_column(fp_video_column *column, const fp_parquet *file,
                            const fp_inputs *inputs, bool is_list, fp_error *error);

/* Sets *path to the path that the row has instead of bytes, or to "" if it has none. */
bool fp_find_outside_video(fp_video_column *column, int64_t row, fp_text *path, fp_error *error);

void fp_video_column_free(fp_video_column *column);

#endif
