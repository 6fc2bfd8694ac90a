/* Reading CSV and TSV. csv_reader.c splits lines into cells, finds the header and reads rows; csv.c
 * builds the formats on that.
 *
 * The splitter follows RFC 4180 strictly, which is what exposes an unclosed quote. The exception is
 * a quote inside an unquoted cell (5" nail), which other readers accept too. */
#ifndef FP_TABLE_FORMATS_CSV_H
#define FP_TABLE_FORMATS_CSV_H

#include "lib/util/error.h"
#include "lib/util/text.h"
#include "table/format.h"
#include "table/stream.h"
#include "text/buffer.h"

/* The cells of a row, each ended by a NUL. */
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
    FP_SPLIT_STRAY_RETURN, /* text follows an unquoted \r or \n */
} fp_split_status;

/* Adds a line's cells to the row. The line includes its line end, unless it is the last line. */
fp_split_status fp_csv_split(fp_csv_splitter *splitter, fp_text line, fp_csv_row *row);

/* TSV has two styles. In plain TSV a quote is ordinary text, while pandas, spreadsheets and
 * framepick quote cells as in CSV. The reader infers the style from the rows. */

typedef enum { FP_TSV_UNKNOWN, FP_TSV_PLAIN, FP_TSV_QUOTED } fp_tsv_style;

/* What is known of a table's style. Zero it if nothing is. */
typedef struct {
    fp_tsv_style style;
    bool is_certain; /* from the header or the user; otherwise it follows the last clear row */
} fp_tsv;

/* A reader. Zero it, and set `tsv` if the user named the style. */
typedef struct {
    fp_csv_splitter splitter;
    fp_csv_row header; /* its names are trimmed */
    fp_csv_row row;

    fp_tsv tsv;
    fp_error style_warning; /* on the first row that the other style would read differently */
} fp_csv;

typedef bool fp_header_test(const void *context, const fp_csv_row *names);

/* Searches the first lines, with each usual delimiter, for a header that passes `test`. It consumes
 * that header and any title above it. If there is none, it consumes nothing, and `header` holds the
 * line that is most like a header. */
bool fp_csv_find_header(fp_csv *csv, fp_stream *stream, fp_header_test *test, const void *context);

typedef enum { FP_CSV_END, FP_CSV_ROW, FP_CSV_BAD_ROW } fp_csv_status;

/* Reads the next row that is not empty into `row`, which then has one cell for each column. For a
 * bad row, only its first line is consumed, and `row` holds that line. */
fp_csv_status fp_csv_next(fp_csv *csv, fp_stream *stream, int64_t *line, fp_error *problem);

/* The index of the column with this name, in any letter case, or -1. */
int fp_csv_column(const fp_csv_row *names, fp_text name);

void fp_csv_free(fp_csv *csv);

/* Starts reading a list as CSV. It needs a header with the columns that paths come from. If there
 * is none, it consumes nothing, and sets *is_delimited (which may be NULL) to whether some line had
 * several cells. */
bool fp_csv_start(fp_list *list, fp_tsv style, bool *is_delimited, fp_error *error);

/* Whether the line could be the header of a table whose only column holds paths. */
bool fp_is_path_header(const fp_inputs *inputs, fp_text line);

#endif
