/* Plain TSV has no quoting, and pandas, spreadsheets and framepick quote theirs as CSV. This
 * tells which of the two a row is in. */
#ifndef FP_TABLE_CSV_TSV_STYLE_H
#define FP_TABLE_CSV_TSV_STYLE_H

#include "lib/util/text.h"

typedef enum { FP_TSV_UNKNOWN, FP_TSV_PLAIN, FP_TSV_QUOTED } fp_tsv_style;

/* What the table has shown of its style. Start with a zeroed one. */
typedef struct {
    fp_tsv_style style;
    bool is_certain; /* its header or the user says so; else it is that of the latest clear row */
} fp_tsv;

typedef struct {
    fp_text text;   /* its first line, or all that it has where it is sound as a quoted row */
    bool is_quoted; /* it is sound as one */
    size_t columns;
    char newline;
} fp_tsv_row;

typedef enum {
    FP_READ_PLAIN,
    FP_READ_QUOTED,
    FP_READ_QUOTED_IN_DOUBT, /* the other reading would keep a cell's quotes */
    FP_READ_NEITHER,         /* the other reading would give other rows */
} fp_tsv_reading;

/* For a row whose first line holds a quote. */
fp_tsv_reading fp_tsv_choose(fp_tsv *tsv, const fp_tsv_row *row);

#endif
