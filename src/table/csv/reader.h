/* CSV from a stream: finding the header, then a row at a time. */
#ifndef FP_TABLE_CSV_READER_H
#define FP_TABLE_CSV_READER_H

#include "lib/util/error.h"
#include "table/csv/splitter.h"
#include "table/csv/tsv_style.h"
#include "table/stream.h"

/* Start with a zeroed one, and `tsv` set if the user has named the style. */
typedef struct {
    fp_csv_splitter splitter;
    fp_csv_row header; /* its names are trimmed */
    fp_csv_row row;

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

/* The place of the cell with this name, in any letter case, or -1. */
int fp_csv_column(const fp_csv_row *names, fp_text name);

void fp_csv_free(fp_csv *csv);

#endif
