/* Parquet files: every row as JSON, every cell's bytes, and the rows written and read once more. */
#include "fuzz.h"
#include "lib/io/source.h"
#include "lib/parquet/leaf.h"
#include "table/parquet/rows.h"
#include "table/parquet/write.h"
#include "text/json.h"

/* A few bytes may stand for billions of rows or values. */
enum { MOST_ROWS = 400, MOST_ROW_BYTES = 1 << 16 };

static void require_json(fp_text text) {
    fp_json json = fp_json_of(text);
    fp_text value;
    fp_error error;
    require(fp_json_value(&json, &value) && fp_json_finish(&json, &error));
}

/* Appends the rows that can be read, and returns how many they are. */
static int64_t read_rows(const fp_parquet *file, size_t most_row_bytes, fp_buffer *lines) {
    fp_parquet_rows rows;
    int64_t good = 0;
    fp_error error;
    fp_parquet_rows_open(&rows, file, NULL, NULL);
    rows.most_bytes = most_row_bytes;
    for (int64_t row = 0; row < FP_MIN(file->rows, MOST_ROWS);) {
        size_t start = lines->size;
        if (fp_put_row_object(&rows, row, lines, &error)) {
            require_json(fp_text_after(fp_buffer_text(lines), start));
            fp_put_char(lines, '\n');
            good++;
            row++;
            continue;
        }
        require(rows.lost_until > row && rows.lost_until <= file->rows);
        lines->size = start;
        row = error.cause == FP_BAD_ROW && rows.nested_leaves.count ? file->rows : rows.lost_until;
    }
    fp_parquet_rows_close(&rows);
    return good;
}

/* The quick way for a table's rows must give what the general one does. */
static void compare_values(const fp_parquet *file) {
    fp_parquet_rows as_values, as_objects;
    fp_buffer values = {0}, object = {0};
    fp_error error;
    fp_parquet_rows_open(&as_values, file, NULL, NULL);
    fp_parquet_rows_open(&as_objects, file, NULL, NULL);
    as_values.most_bytes = as_objects.most_bytes = MOST_ROW_BYTES;
    for (int64_t row = 0; row < FP_MIN(file->rows, MOST_ROWS); row++) {
        values.size = object.size = 0;
        if (!fp_put_row_object(&as_objects, row, &object, &error))
            break;
        require(fp_put_row_values(&as_values, row, &values, &error));
        fp_json json = fp_json_of(fp_buffer_text(&object));
        fp_text rest = fp_buffer_text(&values), key, member, value;
        for (fp_json_enter(&json, '{'); fp_json_member(&json, &key, &member);)
            require(fp_text_split(&rest, '\0', &value) && fp_text_equal(value, member));
    }
    fp_parquet_rows_close(&as_values);
    fp_parquet_rows_close(&as_objects);
    fp_buffer_free(&values);
    fp_buffer_free(&object);
}

static void read_cells(const fp_parquet *file, const fp_node *leaf) {
    static const int64_t order[] = {1, 2, 0, 0, 7, 5};
    fp_cell_reader cells = {.reader = {.file = file, .leaf = leaf}};
    for (size_t i = 0; i < FP_COUNT(order); i++) {
        fp_source cell;
        fp_error error;
        char bytes[4096];
        if (order[i] >= file->rows || !fp_cell_open(&cells, order[i], &cell, &error))
            continue;
        size_t size = FP_MIN((size_t)cell.size, sizeof bytes);
        require(fp_source_read(&cell, cell.size - (int64_t)size, bytes, size) == size);
    }
    fp_leaf_free(&cells.reader);
}

static bool keep(void *buffer, fp_text bytes, fp_error *error) {
    fp_put_text(buffer, bytes);
    return true;
}

static void write_and_read(const fp_buffer *lines, int64_t rows) {
    fp_source source = fp_source_of_memory(lines->data, lines->size);
    fp_buffer written = {0}, again = {0};
    fp_parquet file;
    fp_error error;
    require(fp_write_parquet(&source, &(fp_outlet){.write = keep, .context = &written}, &error));
    source = fp_source_of_memory(written.data, written.size);
    require(fp_parquet_open(&file, &source, &error));
    require(read_rows(&file, SIZE_MAX, &again) == rows);
    fp_parquet_close(&file);
    fp_buffer_free(&written);
    fp_buffer_free(&again);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    fp_source source = fp_source_of_memory(data, size);
    fp_buffer lines = {0};
    fp_parquet file;
    fp_error error;
    if (fp_parquet_open(&file, &source, &error)) {
        FP_EACH_CHILD (column, file.schema.at)
            if (fp_node_file_bytes(column))
                read_cells(&file, fp_node_file_bytes(column));
        compare_values(&file);
        int64_t rows = read_rows(&file, MOST_ROW_BYTES, &lines);
        write_and_read(&lines, rows);
    }
    fp_parquet_close(&file);
    fp_buffer_free(&lines);
    return 0;
}
