/* Reads a list or table in any format as a series of items, and detects its format. */
#ifndef FP_TABLE_LIST_H
#define FP_TABLE_LIST_H

#include "table/format.h"
#include "table/inputs.h"
#include "table/row.h"
#include "table/stream.h"

/* Opens inputs->list, detects its format, and reads its header if it has one. Call fp_list_close
 * even after a failure. */
bool fp_list_open(fp_list *list, const fp_inputs *inputs, fp_wait_hook wait_hook,
                  fp_request_worker worker, fp_error *error);

/* Gives the next item, which is valid until the next call. Returns false at the end or on
 * failure. */
static inline bool fp_list_next(fp_list *list, fp_item *item) {
    return list->format->next(list, item);
}

/* Call this after the last item. It fails if the list could not be read to its end. */
bool fp_list_finish(const fp_list *list, fp_error *error);

static inline bool fp_list_is_pipe(const fp_list *list) {
    return list->stream.offset < 0;
}

void fp_list_close(fp_list *list);

/* For formats with one item on each line: implements `next`. Blank lines are skipped. */
bool fp_next_line(fp_list *list, fp_item_kind kind, fp_item *item);

#endif
