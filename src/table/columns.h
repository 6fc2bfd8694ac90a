/* Which of a row's columns are framepick's business, and what the others are called in a record. */
#ifndef FP_TABLE_COLUMNS_H
#define FP_TABLE_COLUMNS_H

#include "table/inputs.h"

/* Fills row->by_field, which must be zeroed, from classified cells. The path and clips get the
 * column that the options choose. Fails where a column that matters is missing or has a rival. */
bool fp_columns_assign(const fp_inputs *inputs, fp_row *row, fp_error *error);

/* Whether framepick wrote the row. */
static inline bool fp_row_is_ours(const fp_row *row) {
    return row->by_field[FP_COUNTED_BY] || row->by_field[FP_SAMPLER] || row->by_field[FP_INDICES];
}

/* The cell with a name: as written if there is one, else in any letter case. */
fp_cell *fp_columns_find(const fp_cells *cells, fp_text name);

/* Gives each reserved name that is passed through enough input_ prefixes to be unique. */
void fp_columns_prefix(fp_cells *cells);

/* Adds "; the columns are: ..." to the message, and returns false. */
bool fp_columns_list(const fp_cells *cells, fp_error *error);

#endif
