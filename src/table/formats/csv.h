/* Cuts lines of CSV (RFC 4180) into cells. It is strict, since that is what exposes an unclosed
 * quote, but for a quote inside an unquoted cell (5" nail), which every other reader takes as it
 * is. */
#ifndef FP_TABLE_FORMATS_CSV_H
#define FP_TABLE_FORMATS_CSV_H

#include "lib/util/error.h"
#include "lib/util/text.h"
#include "table/format.h"
#include "table/stream.h"
#include "text/buffer.h"

/* Cells, each ended by a NUL. */
typedef struct {
    fp_buffer text;
    size_t count;
} fp_csv_row;

static inline void fp_csv_end_cell(fp_csv_row *row) {
    fp_put_char(&row->text, '\0');
    row->count++;
}

typedef struct {
    char delimiter;
    bool is_padded; /* spaces around a cell are dropped */
    bool in_quotes; /* the last line ended inside a quoted cell; clear it to start a row */
} fp_csv_splitter;

typedef enum {
    FP_SPLIT_WHOLE,
    FP_SPLIT_NEEDS_MORE,   /* the line is blank, or ends inside quotes */
    FP_SPLIT_BAD_QUOTE,    /* text follows a closing quote */
    FP_SPLIT_STRAY_RETURN, /* text follows a line end that is not quoted */
} fp_split_status;

/* Adds the line's cells to the row. The line has its line end, unless it is the text's last. */
fp_split_status fp_csv_split(fp_csv_splitter *splitter, fp_text line, fp_csv_row *row);

/* Plain TSV has no quoting, and pandas, spreadsheets and framepick quote theirs as CSV. This
 * tells which of the two a row is in. */

typedef enum { FP_TSV_UNKNOWN, FP_TSV_PLAIN, FP_TSV_QUOTED } fp_tsv_style;

/* What the table has shown of its style. Start with a zeroed one. */
typedef struct {
    fp_tsv_style style;
    bool is_certain; /* its header or the user says so; else it is that of the latest clear row */
} fp_tsv;

/* CSV from a stream: finding the header, then a row at a time. */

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

/* Delimited text as a list: what the formats csv, plain-tsv and quoted-tsv share. */

/* A `start`, which needs a header that gives paths. Where there is none it consumes nothing, and
 * *is_delimited, if given, says whether some line had several cells. */
bool fp_csv_start(fp_list *list, fp_tsv style, bool *is_delimited, fp_error *error);

/* Whether the line would do as the header of a table of one column. */
bool fp_is_path_header(const fp_inputs *inputs, fp_text line);

/* Records as delimited text: what the formats csv and tsv share. */

#endif
