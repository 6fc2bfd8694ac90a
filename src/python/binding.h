/* What the Python package needs beside framepick.h: a dataset's rows and records, in the caller's
 * process. Only python/framepick/_library.py calls this, so it may change.
 *
 * Records cross as JSON, since that is how the command writes them and the two must be equal.
 * Running out of memory is an error like any other, after which the handles can still be used. */
#ifndef FP_PYTHON_BINDING_H
#define FP_PYTHON_BINDING_H

#include "framepick.h"

/* Takes the password, token or signature out of a URL, in place. */
FP_API void fp_hide_secrets(char *url);

/* A dataset's options and all of its rows. Threads may share one. */
typedef struct fp_table fp_table;

/* The arguments are the members of an fp_dataset_request. */
FP_API fp_table *fp_table_new(const char *source, bool samples, const fp_setting *settings,
                              size_t count, fp_error *error);

FP_API size_t fp_table_row_count(const fp_table *table);

/* Of all rows, to tell whether another process has read the same ones. */
FP_API uint64_t fp_table_hash(const fp_table *table);

FP_API void fp_table_free(fp_table *table);

/* Works on one row of a table at a time, for one thread. The table must outlast it. The text that
 * a call returns lasts until the cursor's next call. */
typedef struct fp_cursor fp_cursor;

FP_API fp_cursor *fp_cursor_new(const fp_table *table, fp_error *error);

/* Sets each row's number of records in `counts`, and in `failures` whether it was rejected. */
FP_API bool fp_cursor_count(fp_cursor *cursor, const fp_range *rows, uint32_t epoch,
                            int64_t *counts, bool *failures, fp_error *error);

/* False where the row is rejected, and the error then says why. */
FP_API bool fp_cursor_check(fp_cursor *cursor, size_t row, uint32_t epoch, fp_error *error);

/* Moves to a row that has `count` records, and returns the one with that number, or NULL. */
FP_API const char *fp_cursor_record(fp_cursor *cursor, size_t row, uint32_t epoch, int64_t number,
                                    int64_t count, fp_error *error);

/* Opens that record's video, and checks it against the row. The video is the cursor's, and serves
 * for pictures until the cursor's next call. */
FP_API fp_video *fp_cursor_open(fp_cursor *cursor, fp_error *error);

/* The records of an open video whose path is `key`, as JSON Lines. A reject sets the error. One
 * that is FP_TOO_SHORT may have records too. */
FP_API const char *fp_cursor_sample(fp_cursor *cursor, fp_video *video, const char *key,
                                    uint32_t epoch, fp_error *error);

FP_API void fp_cursor_free(fp_cursor *cursor);

#endif
