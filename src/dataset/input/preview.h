/* Reads rows before the work starts, for decisions that depend on their columns, such as the header
 * of a CSV output. */
#ifndef FP_DATASET_INPUT_PREVIEW_H
#define FP_DATASET_INPUT_PREVIEW_H

#include "dataset/input/archives.h"
#include "table/format.h"
#include "table/layout.h"
#include "table/row.h"
#include "text/buffer.h"

typedef struct {
    fp_layout *layout;
    fp_list *list;   /* NULL if there is none */
    fp_buffer *held; /* receives the items that are read from a pipe, in the form of items.h */
    fp_lister lister;
    fp_wait_hook wait_hook;
} fp_row_preview;

/* Returns whether it wants more rows. */
typedef bool fp_row_visitor(void *context, const fp_row *row);

/* Visits the first row of each Parquet file of videos, and then the rows of the list. Bad rows are
 * skipped. A pipe cannot be read twice, so its items are held in memory for the run: the preview
 * stops at its first good row, or with `waits` after 4 MiB. Returns whether it saw all rows. */
bool fp_preview_rows(fp_row_preview *preview, bool waits, fp_row_visitor *visit, void *context);

/* Whether the rows may differ in their columns. It reads none of them. */
bool fp_preview_varies(const fp_row_preview *preview);

#endif
