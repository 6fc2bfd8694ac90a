/* What the Python package needs beside framepick.h: a dataset's rows and records, in the caller's
 * process. Only python/framepick/ calls these functions, so they may change.
 *
 * A table holds the options and the rows, and never changes. A cursor holds the memory for working
 * on one row at a time. Records are returned as JSON, so that they equal the command's exactly.
 * Running out of memory is an error like any other, after which the handles can still be used. */
#ifndef FP_PYTHON_BINDING_H
#define FP_PYTHON_BINDING_H

#include "framepick.h"
#include "lib/api/api.h"

/* Takes the password, token or signature out of a URL, in place. */
FP_API void fp_hide_secrets(char *url);

/* As fp_video_read_frames for each of the views, with one decode for all. */
FP_API bool fp_video_read_views(fp_video *video, const fp_view *views, size_t count,
                                fp_error *error);

/* A dataset's options and all of its rows. Threads may share one. */
typedef struct fp_table fp_table;

/* The arguments are the members of an fp_dataset_request. */
FP_API fp_table *fp_table_new(const char *source, bool samples, const fp_setting *settings,
                              size_t count, fp_error *error);

FP_API size_t fp_table_row_count(const fp_table *table);

/* A hash of all rows, to tell whether another process has read the same ones. */
FP_API uint64_t fp_table_hash(const fp_table *table);

FP_API void fp_table_free(fp_table *table);

/* Works on one row of a table at a time, for one thread. The table must outlast it. The text that
 * a call returns lasts until the cursor's next call. */
typedef struct fp_cursor fp_cursor;

/* It keeps the last `open_videos` videos open. */
FP_API fp_cursor *fp_cursor_new(const fp_table *table, size_t open_videos, fp_error *error);

/* For each row in the range, sets `counts[row]` to its number of records at this epoch, and
 * `failures[row]` to whether it was rejected. A row that --where drops is no failure. */
FP_API bool fp_cursor_count(fp_cursor *cursor, const fp_range *rows, uint32_t epoch,
                            int64_t *counts, bool *failures, fp_error *error);

/* Returns false if the row is rejected at this epoch. The error then says why. */
FP_API bool fp_cursor_check(fp_cursor *cursor, size_t row, uint32_t epoch, fp_error *error);

/* Returns record `number`, from 0, of a row for which fp_cursor_count gave `count`, or NULL. */
FP_API const char *fp_cursor_record(fp_cursor *cursor, size_t row, uint32_t epoch, int64_t number,
                                    int64_t count, fp_error *error);

/* The row of the latest record. */
FP_API size_t fp_cursor_row(const fp_cursor *cursor);

/* Opens the one video of `count` rows that have given records, and checks that it still fits each.
 * It fails if they differ on the video or its count. The cursor owns the video, whose pictures can
 * be read until the cursor's next call. That call should be fp_cursor_close. */
FP_API fp_video *fp_cursor_open(fp_cursor *cursor, const size_t *rows, int64_t count,
                                fp_error *error);

/* Frees what is too large to keep for later rows. */
FP_API void fp_cursor_close(fp_cursor *cursor);

/* Returns the records of an open video as JSON Lines, with `key` as their path. If the video is
 * rejected, it sets the error and returns "". With FP_TOO_SHORT, it returns the records of any
 * clips that are long enough. */
FP_API const char *fp_cursor_sample(fp_cursor *cursor, fp_video *video, const char *key,
                                    uint32_t epoch, fp_error *error);

FP_API void fp_cursor_free(fp_cursor *cursor);

#endif
