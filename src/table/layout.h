/* What the rows of a run have in common. */
#ifndef FP_TABLE_LAYOUT_H
#define FP_TABLE_LAYOUT_H

#include "table/columns.h"
#include "table/filter.h"
#include "table/format.h"
#include "table/inputs.h"

/* Parsers on any thread may share it. */
typedef struct {
    const fp_inputs *inputs;
    const fp_format *format; /* of the list; NULL where there is none */
    fp_names names;
    fp_cells header; /* a table's columns, without values */
    fp_buffer header_text;
    fp_filter filter;
    fp_identity outputs[3]; /* the files that the run will replace */
    bool is_pipe;
    bool labels_are_lists;
    bool has_spare_columns; /* unnamed ones at the end, which count only where a row fills them */
    bool is_ours;           /* a table that framepick wrote, and so guarded */
    bool has_samplers;      /* a manifest's table */
    bool expands_extra;     /* a table of framepick's own, whose last column holds further fields */
} fp_layout;

/* For a layout whose `inputs`, `names` and `filter` are set: takes the list's columns, and checks
 * them. */
bool fp_layout_take(fp_layout *layout, const fp_list *list, fp_error *error);
/* For a file that a row leads to: ends the run if that is one of its outputs. */
bool fp_check_not_output(const fp_layout *layout, fp_identity file, fp_text path, fp_error *error);

void fp_layout_free(fp_layout *layout);

#endif
