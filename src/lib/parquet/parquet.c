/* A Parquet file as an archive. Its members are the cells of its binary columns, named
 * COLUMN/ROW. */
#include <inttypes.h>
#include <stdlib.h>

#include "lib/io/paths.h"
#include "lib/parquet/leaf.h"
#include "lib/util/number.h"
#include "lib/util/text.h"

typedef struct {
    fp_parquet file; /* zeroed until its footer has been read */
    fp_cell_reader cells;
} open_file;

static bool parse_row(fp_text text, int64_t *row) {
    return fp_has_only_digits(text) && fp_parse_int(text, row);
}

static bool open_member(void *state, fp_source *source, fp_text name, fp_member member,
                        fp_source *cell, fp_error *error) {
    open_file *open = state;
    fp_parquet *file = &open->file;
    if (!file->source && !fp_parquet_open(file, source, error)) {
        fp_parquet_close(file);
        return false;
    }
    fp_text digits = fp_path_name(name); /* a column's name may hold slashes */
    int64_t row;
    if (digits.size == name.size || !parse_row(digits, &row))
        return fp_fail(error, FP_NOT_FOUND, "a cell's path is FILE.parquet/COLUMN/ROW");
    name.size -= digits.size + 1;
    const fp_node *column = fp_node_child(file->schema.at, name);
    if (!column)
        return fp_fail(error, FP_NOT_FOUND, "the file has no column '%.*s'", FP_SHOW(name));
    const fp_node *leaf = fp_node_file_bytes(column);
    if (!leaf)
        return fp_fail(error, FP_NOT_VIDEO, "the column '%.*s' is not binary", FP_SHOW(name));
    if (row >= file->rows)
        return fp_fail(error, FP_NOT_FOUND, "the file has %" PRId64 " rows, counted from 0",
                       file->rows);

    if (open->cells.reader.leaf != leaf) {
        fp_leaf_free(&open->cells.reader);
        open->cells = (fp_cell_reader){.reader = {.file = file, .leaf = leaf}};
    }
    return fp_cell_open(&open->cells, row, cell, error);
}

static void free_state(void *state) {
    open_file *open = state;
    fp_leaf_free(&open->cells.reader);
    fp_parquet_close(&open->file);
}

const fp_archive_format fp_parquet_archive = {
    .extension = "parquet",
    .example = "train.parquet/video/0",
    .open_member = open_member,
    .state_size = sizeof(open_file),
    .free_state = free_state,
};
