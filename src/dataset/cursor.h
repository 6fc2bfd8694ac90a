/* Works on one row of a loaded dataset at a time, for one thread: makes the row's records, and
 * opens its video. Records are given as JSON, so that they equal the command's exactly. */
#ifndef FP_DATASET_CURSOR_H
#define FP_DATASET_CURSOR_H

#include "dataset/dataset.h"
#include "dataset/long_rows.h"
#include "dataset/match.h"
#include "dataset/sample.h"

/* Gets each record of a row, which lasts only for the call. If it fails, the row fails. */
typedef bool fp_record_taker(void *context, const fp_record *record, fp_error *error);

/* It must not move once it has been started. */
typedef struct {
    const fp_dataset *dataset;
    size_t row; /* of the latest record or video, or SIZE_MAX */
    fp_item item;
    fp_row_reader reader;
    const fp_row *parsed; /* `row` as the reader or `long_rows` has it; NULL if neither does */
    fp_sample_settings settings; /* a copy of the dataset's, with the cursor's epoch */
    fp_sampling sampling;
    fp_long_rows long_rows;
    fp_buffer json; /* the latest call's records */
    size_t most_json_bytes;

    fp_handle *opened; /* the latest video that was opened for its pictures: one of `sampling`'s */
    fp_match match;
    fp_ints indices;
    fp_record record;
} fp_cursor;

/* It keeps the last `open_videos` videos open. The heartbeat can cancel any of its calls. */
void fp_cursor_start(fp_cursor *cursor, const fp_dataset *dataset, size_t open_videos,
                     fp_heartbeat heartbeat);

void fp_cursor_set_epoch(fp_cursor *cursor, uint32_t epoch);

static inline bool fp_cursor_samples(const fp_cursor *cursor) {
    return cursor->settings.plan.sampler;
}

/* Gives `take` each record of the row. After FP_TOO_SHORT those that it got stand, and after any
 * other failure none does. The message names the row, as the command prints a reject. */
bool fp_cursor_visit(fp_cursor *cursor, size_t row, fp_record_taker *take, void *context,
                     fp_error *error);

/* Keeps the records of a row that has `count`, if that is many and there is room. */
void fp_cursor_keep_if_long(fp_cursor *cursor, size_t row, int64_t count);

/* Puts record `number`, from 0, of a row that has `count` records into `json`. */
bool fp_cursor_make_record(fp_cursor *cursor, size_t row, int64_t number, int64_t count,
                           fp_error *error);

/* Puts the records of an application's video into `json`, with `key` as their path. With
 * FP_TOO_SHORT, they are those of any clips that are long enough. */
bool fp_cursor_sample_video(fp_cursor *cursor, fp_handle *video, fp_text key, fp_error *error);

/* The row's path. It is empty if a bad row has none. */
fp_text fp_cursor_path_of(fp_cursor *cursor, size_t row);

/* Opens the one video of `count` rows as `opened`, and checks that it still fits each. It fails if
 * they differ on the video or its count. */
bool fp_cursor_open_rows(fp_cursor *cursor, const size_t *rows, size_t count, fp_error *error);

/* Opens the video of the row that was visited last as `opened`, without those checks. */
bool fp_cursor_open_unchecked(fp_cursor *cursor, fp_error *error);

void fp_cursor_free(fp_cursor *cursor);

#endif
