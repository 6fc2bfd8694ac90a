/* What the Python package needs beside framepick.h: the command's own options, tables and records,
 * in the caller's process. Only python/framepick/_library.py calls this, so it may change. */
#ifndef FP_PYTHON_BINDING_H
#define FP_PYTHON_BINDING_H

#include "framepick.h"

/* Takes the password, token or signature out of a URL, in place. */
FP_API void fp_hide_secrets(char *url);

/* A command's options, and all of its inputs. Threads may share one. */
typedef struct fp_table fp_table;

/* The settings are the options of `sample` where it `samples`, and else those of `verify`, whose
 * manifest is the source. Without a source it has no rows, and serves fp_cursor_sample. */
FP_API fp_table *fp_table_new(const char *source, bool samples, const fp_setting *settings,
                              size_t count, fp_error *error);

FP_API size_t fp_table_row_count(const fp_table *table);

/* Of all rows, to tell whether another process has read the same ones. */
FP_API uint64_t fp_table_hash(const fp_table *table);

FP_API void fp_table_free(fp_table *table);

/* Works on one row of a table at a time, for one thread. The table must outlast it. */
typedef struct fp_cursor fp_cursor;

FP_API fp_cursor *fp_cursor_new(const fp_table *table);

/* Turns to a row, and returns its records as JSON Lines, which last until the next call. A reject
 * sets the error. One that is FP_TOO_SHORT may have records too. */
FP_API const char *fp_cursor_records(fp_cursor *cursor, size_t row, uint32_t epoch,
                                     fp_error *error);

/* Gives each of the rows its number of records, and says whether it is a failure. */
FP_API bool fp_cursor_count(fp_cursor *cursor, const fp_range *rows, uint32_t epoch,
                            int64_t *counts, bool *failures, fp_error *error);

/* The latest row's video, checked against the row. It is the cursor's, and serves for pictures
 * until the cursor's next call. */
FP_API fp_video *fp_cursor_open(fp_cursor *cursor, fp_error *error);

/* As fp_cursor_records, for an open video whose path is `key`. */
FP_API const char *fp_cursor_sample(fp_cursor *cursor, fp_video *video, const char *key,
                                    uint32_t epoch, fp_error *error);

FP_API void fp_cursor_free(fp_cursor *cursor);

#endif
