/* The unit of work: what the feeder cuts out of the inputs, and a worker makes a row of. */
#ifndef FP_TABLE_ITEM_H
#define FP_TABLE_ITEM_H

#include "framepick.h"
#include "lib/io/opener.h"
#include "text/buffer.h"

/* These numbers are hashed into state files, so they never change. */
typedef enum {
    FP_ITEM_PATH,         /* taken as it is */
    FP_ITEM_LINE,         /* a path as someone typed it */
    FP_ITEM_LABELS,       /* a path and its labels */
    FP_ITEM_CELLS,        /* a table row's cells, each ended by a NUL */
    FP_ITEM_JSON,         /* not yet checked */
    FP_ITEM_PROBLEM,      /* a path, a NUL, a message, a NUL and the start of the row */
    FP_ITEM_ROW_AND_PATH, /* a JSON object, a NUL and a path: a video in Parquet, with its row */
} fp_item_kind;

/* One input, cut out of its list or found in its folder, but not yet understood. */
typedef struct {
    fp_text text;
    int64_t line; /* 0 where it is not from a list */
    fp_listed listed;
    /* Of a Parquet row: a bit for each column, and the last for all later ones. */
    uint64_t float32_columns;
    fp_item_kind kind;
    fp_cause cause;   /* of a problem */
    bool is_in_group; /* with the item before, which names the same video */
} fp_item;

/* The bit of `float32_columns` for the column at a place. */
static inline uint64_t fp_column_bit(size_t place) {
    return UINT64_C(1) << FP_MIN(place, 63);
}

/* An item that stands for a reject. Its text lives in `memory`. */
fp_item fp_problem_item(fp_buffer *memory, fp_text path, int64_t line, const fp_error *problem,
                        fp_text row);

#endif
