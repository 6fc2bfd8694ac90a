/* Cuts one big JSON array, or objects written one after another, into rows. */
#ifndef FP_TABLE_FORMATS_JSON_H
#define FP_TABLE_FORMATS_JSON_H

#include "lib/util/error.h"
#include "table/stream.h"

/* Start with a zeroed one. */
typedef struct {
    bool inside;    /* the array's bracket is open */
    bool lost;      /* a broken row's end is still to be found */
    fp_buffer lead; /* how the latest row starts: its first key */
} fp_json_array;

typedef enum { FP_ARRAY_END, FP_ARRAY_ROW, FP_ARRAY_BAD_ROW } fp_array_status;

/* *row, or the start of a bad one, is valid until the next call. */
fp_array_status fp_json_array_next(fp_json_array *array, fp_stream *stream, fp_text *row,
                                   int64_t *line, fp_error *problem);

#endif
