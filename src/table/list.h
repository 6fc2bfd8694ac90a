/* The file behind --from or --catalog, in any of its formats, as a series of items. */
#ifndef FP_TABLE_LIST_H
#define FP_TABLE_LIST_H

#include "table/csv/reader.h"
#include "table/formats/json.h"
#include "table/inputs.h"

typedef struct {
    const fp_inputs *inputs;
    fp_list_format format;
    bool labels_are_lists; /* some line near the top has several */
    fp_stream stream;
    fp_csv csv;
    fp_json_array array;
    fp_buffer problem;
} fp_list;

/* Tells the format, and reads a table's header. Needs fp_list_close even after a failure. */
bool fp_list_open(fp_list *list, const fp_inputs *inputs, fp_waiter waiter, fp_error *error);

/* The part of fp_list_open that follows opening `stream`. */
bool fp_detect_format(fp_list *list, fp_error *error);

/* The item is valid until the next call. False at the end; fp_list_finish says if that was early.
 */
bool fp_list_next(fp_list *list, fp_item *item);
bool fp_list_finish(const fp_list *list, fp_error *error);

static inline bool fp_list_is_pipe(const fp_list *list) {
    return list->stream.offset < 0;
}

static inline bool fp_list_is_json(const fp_list *list) {
    return list->format == FP_LIST_JSON || list->format == FP_LIST_JSONL;
}

/* For messages. */
const char *fp_list_name(const fp_inputs *inputs);

/* Takes the integers off the end of a line of a `labels` list, and returns them. */
fp_text fp_split_labels(fp_text *line);

void fp_list_close(fp_list *list);

#endif
