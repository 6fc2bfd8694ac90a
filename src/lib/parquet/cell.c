#include "lib/parquet/cell.h"

#include "lib/io/in_memory.h"
#include "lib/io/slice.h"

static bool find_bytes(fp_cell_reader *cells, const fp_stored_value *value, fp_error *error) {
    if (!value->page) {
        cells->decoded = fp_source_of_memory(value->bytes.data, value->bytes.size);
        cells->cell = fp_source_slice(&cells->decoded, 0, cells->decoded.size);
        return true;
    }
    fp_range place;
    if (!fp_stored_value_place(value, cells->reader.leaf, &place, error))
        return false;
    cells->cell = fp_source_slice(&value->page->plain, place.start, place.end - place.start);
    return true;
}

/* Leaves `cell` closed for a null. */
static bool read_row(fp_cell_reader *cells, int64_t row, fp_error *error) {
    fp_leaf_reader *reader = &cells->reader;
    fp_stored_value value = {0};
    fp_source_close(&cells->cell);
    cells->row = row;
    bool ok = fp_leaf_seek(reader, row, error) && fp_leaf_take(reader, &value, error);
    if (ok && (!fp_leaf_has_value(reader) || find_bytes(cells, &value, error)))
        return true;
    fp_leaf_give_up(reader, row, false);
    return fp_fail_in(error, "column '%.*s'", FP_SHOW(reader->leaf->name));
}

bool fp_cell_open(fp_cell_reader *cells, int64_t row, fp_source *cell, fp_error *error) {
    bool is_open = cells->cell.storage && cells->row == row;
    if (!is_open && !read_row(cells, row, error))
        return false;
    if (!cells->cell.storage)
        return fp_fail(error, FP_NOT_VIDEO, "the cell is null");

    const fp_source *file = cells->reader.file->source;
    const int64_t numbers[] = {(int64_t)file->version, (int64_t)cells->reader.leaf->leaf, row};
    *cell = cells->cell;
    cell->version = file->version ? fp_version_from(numbers, FP_COUNT(numbers)) : 0;
    cell->identity = file->identity;
    cell->heartbeat = file->heartbeat;
    cell->excludes_stills = true;
    return true;
}
