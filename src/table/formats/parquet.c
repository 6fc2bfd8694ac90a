/* Parquet. A helper reads its rows, and it is written from JSON Lines once they are all there. */
#include <stdlib.h>

#include "lib/io/file_type.h"
#include "lib/io/registry.h"
#include "table/parquet/out/file.h"
#include "table/parquet/table.h"
#include "table/parser.h"
#include "table/path_columns.h"
#include "table/registry.h"
#include "table/writer.h"
#include "text/json.h"

static bool has_parquet_name(const fp_list *list) {
    return fp_archive_format_of(fp_text_of(list->inputs->list)) == &fp_parquet_archive;
}

/* By its name too, so that the message is about Parquet where the file is damaged or not there. */
static bool detect(fp_list *list) {
    fp_text head = fp_stream_unread(&list->stream);
    if (has_parquet_name(list) && (fp_is_binary(head) || fp_is_lfs_pointer(head)))
        return true;
    return fp_starts_as_parquet(head) && fp_is_binary(head);
}

static bool start(fp_list *list, fp_error *error) {
    const fp_inputs *inputs = list->inputs;
    if (list->stream.offset < 0 || !strcmp(inputs->list, "-"))
        return fp_fatal(error, "Parquet is read from its end, so not from a pipe: name its file");
    fp_parquet_table *table = list->state = fp_allocate(1, sizeof *table);
    *table = (fp_parquet_table){.inputs = inputs,
                                .helper = list->helper,
                                .waiter = list->stream.waiter,
                                .parts = list->parts};
    list->parts = (fp_parts){0};
    list->fault = &table->fault;
    if (!fp_parquet_table_open(table))
        return fp_fatal(error, "%s", table->fault.message);

    bool is_folder = table->parts.names.count;
    list->columns = fp_buffer_text(&table->columns);
    list->column_count = table->column_count;
    list->row_count = is_folder ? 0 : table->description.rows;
    list->note = &table->description.left_out;
    if (!table->description.stands_for_videos)
        return fp_check_path_columns(inputs, list->columns, error);
    return is_folder || has_parquet_name(list) ||
           fp_fatal(error, "its videos can have paths only if its name ends in .parquet");
}

static bool next(fp_list *list, fp_item *item) {
    fp_parquet_table *table = list->state;
    table->helper = list->helper;
    table->waiter = list->stream.waiter;
    return fp_parquet_table_next(table, item);
}

/* Each row has each column, so a null in one of framepick's own is a field that it lacked. */
static bool split(fp_parser *parser, const fp_item *item, fp_error *error) {
    const fp_layout *layout = parser->layout;
    fp_cells *cells = &parser->row.cells;
    const char *at = item->text.data, *end = at + item->text.size;
    cells->at = fp_reserve(cells->at, &cells->capacity, layout->header.count, sizeof *cells->at);
    for (size_t i = 0; i < layout->header.count && at < end; i++) {
        const fp_cell *column = &layout->header.at[i];
        fp_text value = fp_text_of(at);
        at += value.size + 1;
        if (value.data[0] == 'n' && layout->is_ours && column->reserved && column->field != FP_PATH)
            continue;
        fp_cell *cell = &cells->at[cells->count++];
        *cell = *column;
        cell->value = value;
        cell->is_json = true;
        cell->used = false;
        cell->is_float32 = item->float32_columns & fp_column_bit(i);
    }
    return true;
}

static void close_table(void *state) {
    fp_parquet_table_close(state);
    free(state);
}

static void put_header(fp_writer *writer, fp_buffer *out) {
    for (size_t i = 0; i < writer->columns.count; i++) {
        fp_put_char(out, i ? ',' : '[');
        fp_put_json_string(out, writer->columns.at[i].name);
    }
    fp_put_string(out, "]\n");
}

static void put_record(fp_writer *writer, const fp_record *record, fp_buffer *out) {
    fp_jsonl_format.put_record(writer, record, out);
}

const fp_format fp_parquet_format = {
    .name = "parquet",
    .detect = detect,
    .start = start,
    .close = close_table,
    .next = next,
    .split = split,
    .has_columns = true,
    .is_binary = true,
    .extension = "parquet",
    .put_header = put_header,
    .put_record = put_record,
    .convert = fp_write_parquet,
};
