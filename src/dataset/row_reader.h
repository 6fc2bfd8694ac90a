/* Reads one input at a time: parses it into a row, and opens the row's video. Each worker has one,
 * and so has each thread that uses a Python dataset. */
#ifndef FP_DATASET_ROW_READER_H
#define FP_DATASET_ROW_READER_H

#include "lib/io/opener.h"
#include "table/parser.h"
#include "table/row.h"

/* Set `parser.layout` and the opener's settings, and zero the rest. */
typedef struct {
    fp_parser parser; /* holds the current row */
    fp_opener opener;
    const fp_item *item; /* the item that the row came from */
    bool reached_video;  /* the row's video was opened, or its version was read */
    int64_t video_bytes; /* the video's size, once it is open */
} fp_row_reader;

/* Makes the item the current row. The item must last as long as the row is in use. */
bool fp_read_row(fp_row_reader *reader, const fp_item *item, fp_error *error);

/* Opens a row's video, which stays open until the next one is opened. */
fp_source *fp_open_video_of(fp_row_reader *reader, const fp_row *row, const fp_item *item,
                            fp_error *error);

/* The same for the current row. */
static inline fp_source *fp_open_row_video(fp_row_reader *reader, fp_error *error) {
    return fp_open_video_of(reader, &reader->parser.row, reader->item, error);
}

/* Call it after the work on a row has failed. If --where would have dropped the row anyway, the
 * failure does not matter, and the error's cause becomes FP_FILTERED. */
void fp_excuse_unwanted_row(fp_row_reader *reader, fp_error *error);

void fp_row_reader_free(fp_row_reader *reader);

#endif
