/* Which format a list is in. */
#ifndef FP_TABLE_LIST_H
#define FP_TABLE_LIST_H

#include "table/format.h"
#include "table/inputs.h"
#include "table/row.h"
#include "table/stream.h"

/* A list or table, in any of its formats, as a series of items. */

/* Tells the format, and reads a table's header. Needs fp_list_close even after a failure. */
bool fp_list_open(fp_list *list, const fp_inputs *inputs, fp_waiter waiter,
                  fp_parquet_helper helper, fp_error *error);

/* The item is valid until the next call. False at the end; fp_list_finish says if it was early. */
static inline bool fp_list_next(fp_list *list, fp_item *item) {
    return list->format->next(list, item);
}

bool fp_list_finish(const fp_list *list, fp_error *error);

static inline bool fp_list_is_pipe(const fp_list *list) {
    return list->stream.offset < 0;
}

void fp_list_close(fp_list *list);

/* For the formats that are read a line at a time. */

/* A format's `next`, for items of one kind. */
bool fp_next_line(fp_list *list, fp_item_kind kind, fp_item *item);

#endif
