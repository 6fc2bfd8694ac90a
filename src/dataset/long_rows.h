/* The records of the rows that have many, kept for one epoch.
 *
 * To make one record, a row must be parsed, and its earlier draws must be made. For a row of
 * thousands of clips or windows, that would cost more than the item's pictures. */
#ifndef FP_DATASET_LONG_ROWS_H
#define FP_DATASET_LONG_ROWS_H

#include "table/parser.h"

enum { FP_MANY_RECORDS = 32 };

typedef struct {
    fp_parser parser;       /* holds the row */
    uint64_t video_version; /* of the video that gave the records; 0 for a catalog's row */
    fp_buffer json;         /* the records, a line each */
    fp_ints starts;         /* of the lines */
} fp_long_row;

/* Set `row_count`, and zero the rest. */
typedef struct {
    size_t row_count;
    fp_long_row **by_row; /* NULL until one is kept */
    size_t bytes;
    bool is_full; /* the caller sets it when a row has not fitted */
} fp_long_rows;

/* NULL if the row is not kept. */
static inline const fp_long_row *fp_find_long_row(const fp_long_rows *rows, size_t row) {
    return rows->by_row ? rows->by_row[row] : NULL;
}

/* How many more bytes of records may be kept. */
size_t fp_long_rows_room(const fp_long_rows *rows);

/* Parses the row's item, and keeps it with a copy of its records, which are JSON Lines. */
void fp_keep_long_row(fp_long_rows *rows, size_t row, const fp_layout *layout, const fp_item *item,
                      fp_text json, uint64_t video_version);

fp_text fp_long_row_record(const fp_long_row *row, size_t number);

/* Frees the rows. The struct can be used again. */
void fp_long_rows_clear(fp_long_rows *rows);

#endif
