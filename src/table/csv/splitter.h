/* Cuts lines of CSV (RFC 4180) into cells. It is strict, since that is what exposes an unclosed
 * quote, but for a quote inside an unquoted cell (5" nail), which every other reader takes as it
 * is. */
#ifndef FP_TABLE_CSV_SPLITTER_H
#define FP_TABLE_CSV_SPLITTER_H

#include "text/buffer.h"

/* Cells, each ended by a NUL. */
typedef struct {
    fp_buffer text;
    size_t count;
} fp_csv_row;

/* Takes the next cell off a row's text. */
static inline bool fp_csv_cell(fp_text *rest, fp_text *cell) {
    return rest->size && fp_text_split(rest, '\0', cell);
}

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

#endif
