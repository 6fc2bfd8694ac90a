/* What all rows of a run have in common: the options, the format, the header and the filter. */
#ifndef FP_TABLE_LAYOUT_H
#define FP_TABLE_LAYOUT_H

#include "table/columns.h"
#include "table/filter.h"
#include "table/format.h"
#include "table/inputs.h"

/* It does not change once it is set up, so parsers on any thread may share it. */
typedef struct {
    const fp_inputs *inputs;
    const fp_format *format; /* NULL if the run has no list */
    fp_names names;
    fp_cells header; /* a table's columns, without values */
    fp_buffer header_text;
    fp_filter filter;
    fp_identity outputs[3]; /* the files that the run will replace */
    bool analyses_videos;   /* the run makes its own clips or scores */
    bool is_pipe;
    bool labels_are_lists;
    bool has_spare_columns; /* unnamed last columns, which count only in rows that fill them */
    bool is_ours;           /* framepick wrote the table, so its cells may have formula guards */
    bool has_samplers;      /* the table has a `sampler` column, as a manifest does */
    bool expands_extra;     /* the last column is `extra`, a JSON object of further fields */
} fp_layout;

/* Takes the format and the columns from an open list, and checks the columns. `inputs`, `names` and
 * `filter` must be set. */
bool fp_layout_take(fp_layout *layout, const fp_list *list, fp_error *error);

/* Fails with FP_FATAL if a file that a row refers to is one of the run's outputs. */
bool fp_check_not_output(const fp_layout *layout, fp_identity file, fp_text path, fp_error *error);

void fp_layout_free(fp_layout *layout);

#endif
