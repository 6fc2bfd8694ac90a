/* The file that one cell of a binary column holds, as bytes to read. */
#ifndef FP_PARQUET_CELL_H
#define FP_PARQUET_CELL_H

#include "lib/parquet/leaf.h"

/* Start with the reader's `file` and `leaf` set and the rest zeroed. It must not move. */
typedef struct {
    fp_leaf_reader reader;
    fp_source decoded; /* a value that does not lie in its page */
    fp_source cell;    /* the latest one; closed where there is none */
    int64_t row;       /* of that */
} fp_cell_reader;

/* For a row that the file has. The source is valid until the next call. */
bool fp_cell_open(fp_cell_reader *cells, int64_t row, fp_source *cell, fp_error *error);

#endif
