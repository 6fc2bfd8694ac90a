/* Lists and tables in every format, through to records. Whatever comes in, JSON must come out. */
#include <stdio.h>

#include "fuzz.h"
#include "table/cell.h"
#include "table/record.h"
#include "table/repeats.h"
#include "table/retype.h"
#include "table/writer.h"

static void require_json(const fp_buffer *text) {
    fp_json json = fp_json_of(fp_buffer_text(text));
    fp_text value;
    fp_error error;
    require(fp_json_value(&json, &value) && fp_json_finish(&json, &error));
}

static void write_row(fp_parser *parser, const fp_item *item, fp_table *table) {
    const fp_row *row = &parser->row;
    fp_buffer record = {0}, other = {0};
    fp_ints indices = {0};
    fp_error error;
    if (fp_parse_item(parser, item, &error)) {
        fp_put_record_start(&record, row->path, &row->facts);
        fp_put_record_end(&record, &row->cells);
        require_json(&record);
        fp_table_put_record(table, fp_buffer_text(&record), &other);
        if (row->by_role[FP_ROLE_INDICES])
            fp_cell_ints(row->by_role[FP_ROLE_INDICES], &other, &indices, &error);
        record.size = 0;
        fp_put_retyped_row(&record, row, &indices, &other);
        fp_put_char(&record, '}');
        require_json(&record);
    }
    other.size = 0;
    fp_put_original_row(parser, item, &other);
    require_json(&other);
    fp_buffer_free(&record);
    fp_buffer_free(&other);
    fp_ints_free(&indices);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", file_of(data, size).descriptor);
    fp_inputs inputs = {
        .list = path,
        .rows = (fp_rows_kind)(size % 3),
        .path_template = size % 7 ? NULL : "{label}/{time_start:06d}.mp4",
        .clips_column = size % 5 ? NULL : "timestamp",
    };
    fp_layout layout = {.inputs = &inputs};
    fp_parser parser = {.layout = &layout};
    fp_table table = {.format = (fp_output_format)(size % 4), .has_extra = true};
    fp_list list;
    fp_error error;
    fp_names_start(&layout.names);
    fp_table_add_column(&table, fp_text_of("\"path\""));
    bool ok = fp_list_open(&list, &inputs, (fp_waiter){0}, &error) &&
              fp_layout_take(&layout, &list, &error);
    fp_repeats repeats = {0};
    for (fp_item item; ok && fp_list_next(&list, &item);)
        if (!fp_repeats_video(&repeats, &parser, &item))
            write_row(&parser, &item, &table);
    fp_repeats_free(&repeats);
    fp_list_close(&list);
    fp_table_free(&table);
    fp_parser_free(&parser);
    fp_layout_free(&layout);
    return 0;
}
