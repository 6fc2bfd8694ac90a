/* CSV through libcsv: finding the header, then a row at a time. */
#ifndef FP_TABLE_CSV_READER_H
#define FP_TABLE_CSV_READER_H

#include <csv.h>

#include "lib/util/error.h"
#include "table/csv/tsv_style.h"
#include "table/stream.h"

/* Cells, each ended by a NUL. */
typedef struct {
    fp_buffer text;
    size_t count;
} fp_csv_row;

/* Start with a zeroed one, and `tsv` set if the user has named the style. */
typedef struct {
    struct csv_parser parser;
    bool open;
    fp_csv_row header; /* its names are trimmed */
    fp_csv_row row;
    int row_ends; /* seen by libcsv in the text of one row */
    bool has_tabs, is_padded;
    fp_tsv tsv;
    fp_error doubt; /* about the first row that another style would read otherwise */
} fp_csv;

typedef bool fp_header_test(const void *context, const fp_csv_row *names);

/* Looks through the first lines, with each usual delimiter, for a header that passes the test,
 * and consumes it with any title above. Otherwise it consumes nothing, and `header` holds the
 * line most like one. */
bool fp_csv_find_header(fp_csv *csv, fp_stream *stream, fp_header_test *test, const void *context);

typedef enum { FP_CSV_END, FP_CSV_ROW, FP_CSV_BAD_ROW } fp_csv_status;

/* Reads the next row that is not empty, which has a cell for each of the header's. A bad one costs
 * only its first line, which is then in `row`. */
fp_csv_status fp_csv_next(fp_csv *csv, fp_stream *stream, int64_t *line, fp_error *problem);

/* Takes the next cell off a row's text. */
static inline bool fp_csv_cell(fp_text *rest, fp_text *cell) {
    return rest->size && fp_text_split(rest, '\0', cell);
}

/* The place of the cell with this name, in any letter case, or -1. */
int fp_csv_column(const fp_csv_row *names, fp_text name);

void fp_csv_free(fp_csv *csv);

#endif
