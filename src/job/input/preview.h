/* A look at the rows before the work starts, for output that has a header. */
#ifndef FP_JOB_INPUT_PREVIEW_H
#define FP_JOB_INPUT_PREVIEW_H

#include "table/format.h"
#include "table/layout.h"
#include "table/row.h"
#include "text/buffer.h"

typedef struct {
    const fp_layout *layout;
    fp_list *list;   /* NULL where there is none */
    fp_buffer *held; /* gets the items that were taken off a pipe, as wire.h lays them out */
} fp_preview;

/* Shows rows to `visit` until it returns false. A pipe shows only its first good row, since it
 * cannot be read twice. Returns whether no rows are left unseen. */
bool fp_preview_rows(fp_preview *preview, bool (*visit)(void *context, const fp_row *row),
                     void *context);

/* Whether rows may differ in their columns. */
bool fp_preview_varies(const fp_preview *preview);

#endif
