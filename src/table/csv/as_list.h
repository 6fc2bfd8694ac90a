/* Delimited text as a list: what the formats csv, plain-tsv and quoted-tsv share. */
#ifndef FP_TABLE_CSV_AS_LIST_H
#define FP_TABLE_CSV_AS_LIST_H

#include "table/csv/tsv_style.h"
#include "table/format.h"

/* A `start`, which needs a header that gives paths. Where there is none it consumes nothing, and
 * *is_delimited, if given, says whether some line had several cells. */
bool fp_csv_start(fp_list *list, fp_tsv style, bool *is_delimited, fp_error *error);

/* Whether the line would do as the header of a table of one column. */
bool fp_is_path_header(const fp_inputs *inputs, fp_text line);

bool fp_csv_next_item(fp_list *list, fp_item *item);
bool fp_csv_split_item(fp_parser *parser, const fp_item *item, fp_error *error);
void fp_csv_close(void *state);

/* All of an fp_format's reading but its `start`. */
#define FP_CSV_READING \
    .close = fp_csv_close, .next = fp_csv_next_item, .split = fp_csv_split_item, .has_columns = true

#endif
