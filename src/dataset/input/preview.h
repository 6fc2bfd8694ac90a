/* A look at the rows before the work starts, for what depends on their columns. */
#ifndef FP_DATASET_INPUT_PREVIEW_H
#define FP_DATASET_INPUT_PREVIEW_H

#include "dataset/input/archives.h"
#include "table/format.h"
#include "table/layout.h"
#include "table/row.h"
#include "text/buffer.h"

typedef struct {
    const fp_layout *layout;
    fp_list *list;   /* NULL where there is none */
    fp_buffer *held; /* gets the items that were taken off a pipe, as wire.h lays them out */
    fp_lister lister;
    fp_waiter waiter;
} fp_preview;

/* Returns whether it wants more rows. */
typedef bool fp_row_visitor(void *context, const fp_row *row);

/* Shows the list's rows, and the first one of each Parquet file of videos. A pipe cannot be read
 * twice, so what it gave is held: only its first good row, or with `waits` some megabytes.
 * Returns whether no rows are left unseen. */
bool fp_preview_rows(fp_preview *preview, bool waits, fp_row_visitor *visit, void *context);

/* Whether rows may differ in their columns, as far as is known without reading them. */
bool fp_preview_varies(const fp_preview *preview);

#endif
