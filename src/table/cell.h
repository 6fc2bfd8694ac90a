/* The value of a cell, whether it came from CSV or JSON. */
#ifndef FP_TABLE_CELL_H
#define FP_TABLE_CELL_H

#include "lib/util/error.h"
#include "table/fields.h"
#include "table/row.h"
#include "text/json.h"

/* Plain text: a JSON string is decoded. Where that takes memory it goes at the end of `memory`,
 * which must have room for the cell's value if earlier text in it is to stay in place. */
static inline fp_text fp_cell_text(const fp_cell *cell, fp_buffer *memory) {
    bool is_string = cell->is_json && fp_json_is_string(cell->value);
    return is_string ? fp_json_string_text(cell->value, memory) : cell->value;
}

/* Empty, null, NaN or None: how tools write a gap. */
bool fp_is_gap(fp_text text);

/* Fills row->facts from the row's own cells. A gap leaves its fact unknown. So does a value that
 * makes no sense, unless its fact is in `vital`. */
bool fp_row_read_facts(fp_row *row, fp_field_set vital, fp_buffer *memory, fp_error *error);

/* Where a comma is the decimal mark, 1.000 is a thousand; elsewhere 1,000 is. */
bool fp_may_group_thousands(fp_text text);

/* Also with a decimal comma, or as a fraction. */
bool fp_parse_loose_real(fp_text text, double *value);

/* A number in any spelling that a catalog may have for it. */
bool fp_cell_number(const fp_cell *cell, bool whole, double *value);

/* What stands between the brackets of a list, also of one in a string. Its data is NULL for any
 * other value. */
fp_text fp_cell_list(const fp_cell *cell);

/* A list of whole numbers, which replaces the contents of `values`. */
bool fp_cell_ints(const fp_cell *cell, fp_buffer *memory, fp_ints *values, fp_error *error);

#endif
