/* What the Python package needs beside framepick.h: a dataset's rows and items, in the caller's
 * process. Only python/framepick/ calls these functions, so they may change.
 *
 * A table holds the options and the rows, and never changes. A cursor holds the memory for working
 * on one row at a time. Running out of memory is an error like any other, after which the handles
 * can still be used. Any call may be cancelled by fp_python_heartbeat. */
#ifndef FP_PYTHON_BINDING_H
#define FP_PYTHON_BINDING_H

#include "dataset/survey.h"

/* Takes the password, token or signature out of a URL, in place. */
FP_API void fp_py_hide_secrets(char *url);

/* As fp_video_read_frames for each of the views, with one decode for all. */
FP_API bool fp_py_read_views(fp_video *video, const fp_view *views, size_t count, fp_error *error);

/* Finds the frame whose time is nearest to each of `seconds`. It fails with FP_BAD_INDEX if that is
 * further away than `tolerance`. */
FP_API bool fp_py_find_frames(fp_video *video, const double *seconds, size_t count,
                              double tolerance, int64_t *indices, fp_error *error);

/* The fields pixel_aspect and aspect, and has_audio, of --add. */
FP_API bool fp_py_find_aspects(fp_video *video, double *pixel_aspect, double *aspect,
                               fp_error *error);
FP_API bool fp_py_find_audio(fp_video *video, bool *has_audio, fp_error *error);

/* These four are the functions of framing.h and batches.h. */
FP_API bool fp_py_check_random_crop(const fp_random_crop *crop, fp_error *error);
FP_API bool fp_py_check_framing(const fp_framing *framing, fp_error *error);
FP_API bool fp_py_size_of_bucket(double area, double aspect, const fp_size *stride, fp_size *size,
                                 fp_error *error);
FP_API int64_t fp_py_deal_batches(const fp_batching *batching, fp_item_shape *shapes, size_t count,
                                  int64_t *order, fp_batch_span *batches);

/* Tables, which threads may share. */

FP_API fp_dataset *fp_py_table_new(const fp_dataset_request *request, fp_error *error);
FP_API size_t fp_py_table_row_count(const fp_dataset *table);
FP_API uint64_t fp_py_table_hash(const fp_dataset *table);

/* A message about columns that were left out, or "". */
FP_API const char *fp_py_table_note(const fp_dataset *table);

FP_API void fp_py_table_free(fp_dataset *table);

/* Cursors, each for one thread. The table must outlast them. What a call returns lasts until the
 * cursor's next call. */

typedef struct fp_py_cursor fp_py_cursor;

/* It keeps the last `open_videos` videos open. */
FP_API fp_py_cursor *fp_py_cursor_new(const fp_dataset *table, size_t open_videos, fp_error *error);

/* As fp_survey_rows. With a framing, fp_py_take_shapes then moves the items' shapes to `shapes`. */
FP_API bool fp_py_survey(fp_py_cursor *cursor, uint32_t epoch, const fp_framing *framing,
                         int64_t *counts, bool *rejected, fp_error *error);
FP_API void fp_py_take_shapes(fp_py_cursor *cursor, fp_item_shape *shapes);

/* Returns false if the row is rejected at this epoch. The error then says why. */
FP_API bool fp_py_check_row(fp_py_cursor *cursor, uint32_t epoch, size_t row, fp_error *error);

/* Returns record `number`, from 0, of a row that has `count` at this epoch, or NULL. */
FP_API const char *fp_py_record(fp_py_cursor *cursor, uint32_t epoch, size_t row, int64_t number,
                                int64_t count, fp_error *error);

/* The row of the latest record. */
FP_API size_t fp_py_latest_row(const fp_py_cursor *cursor);

/* As fp_find_replacement. Returns the failed item's path, or NULL on failure. */
FP_API const char *fp_py_find_replacement(fp_py_cursor *cursor, uint32_t epoch,
                                          const fp_framing *framing, fp_replacement *search,
                                          fp_error *error);

/* As fp_cursor_open_rows. The cursor owns the video, which can be used until fp_py_close_video. */
FP_API fp_video *fp_py_open_video(fp_py_cursor *cursor, const size_t *rows, size_t count,
                                  fp_error *error);

/* An item of the open video. */
typedef struct {
    uint32_t epoch;
    const int64_t *indices;
    size_t count;
    int64_t draw;
    fp_size size;                       /* the size that its batch has, or zeros */
    const char *clip_box, *content_box; /* with `crops_bars`: the record's, as text */
    size_t clip_count;                  /* of the record's clips, or 0 */
    /* The results. */
    fp_shape shape;
    bool has_other_size; /* it would have had another size, and covers the batch's instead */
} fp_py_clip;

FP_API bool fp_py_frame_clip(fp_py_cursor *cursor, const fp_framing *framing, fp_py_clip *clip,
                             fp_error *error);

/* Frees what is too large to keep for later rows. */
FP_API void fp_py_close_video(fp_py_cursor *cursor);

/* As fp_cursor_sample_video. Returns the records as JSON Lines, or "" with the error set. */
FP_API const char *fp_py_sample(fp_py_cursor *cursor, uint32_t epoch, fp_video *video,
                                const char *key, fp_error *error);

FP_API void fp_py_cursor_free(fp_py_cursor *cursor);

#endif
