/* Lists and tables in every format, through to records. Whatever comes in, JSON must come out. */
#include "fuzz.h"
#include "table/boxes.h"
#include "table/format.h"
#include "table/list.h"
#include "table/parser.h"
#include "table/record.h"
#include "table/reject.h"
#include "table/repeats.h"
#include "table/row.h"
#include "text/json.h"

static void require_json(const fp_buffer *text) {
    fp_json json = fp_json_of(fp_buffer_text(text));
    fp_text value;
    fp_error error;
    require(fp_json_value(&json, &value) && fp_json_finish(&json, &error));
}

static void write_record(const fp_record *record, fp_writer *writer, fp_buffer *out) {
    out->size = 0;
    fp_put_json_record(out, record);
    require_json(out);
    fp_writer_put(writer, record, out);
}

/* Reads every cell as a list of --per-clip, and gives the record the first entries. */
static void write_entries(fp_parser *parser, fp_writer *writer, fp_buffer *out) {
    const fp_row *row = &parser->row;
    fp_inputs inputs = {0};
    fp_error error;
    for (size_t i = 0; i < FP_MIN(row->cells.count, FP_COUNT(inputs.per_clip.at)); i++) {
        inputs.per_clip = (fp_column_names){.at = {row->cells.at[i].name}, .count = 1};
        parser->lists.count = 0;
        if (!fp_read_clip_lists(&parser->lists, &inputs, row, &error) ||
            !fp_check_clip_lists(&parser->lists, &inputs, row, &error))
            continue;
        fp_record record = {0};
        fp_entry_choice first = {.origins = (const int64_t[]){0}, .count = 1};
        require(fp_record_add_entries(&record, &row->cells, &parser->lists, first, &error));
        write_record(&record, writer, out);
        fp_record_free(&record);
    }
}

static void write_row(fp_parser *parser, const fp_item *item, fp_writer *writer) {
    const fp_row *row = &parser->row;
    fp_record record = {0};
    fp_buffer out = {0};
    fp_ints indices = {0};
    fp_error error;
    if (fp_parse_item(parser, item, &error)) {
        fp_record_add_facts(&record, row->path, &row->facts);
        fp_record_add_scores(&record, &row->scores, 0, row->scores.count);
        fp_record_add_cells(&record, &row->cells);
        write_record(&record, writer, &out);
        if (row->by_field[FP_INDICES])
            fp_cell_ints(row->by_field[FP_INDICES], &out, &indices, &error);
        fp_record_clear(&record);
        fp_record_of_row(&record, row, &indices);
        write_record(&record, writer, &out);
        write_entries(parser, writer, &out);
        fp_rect box;
        require(!fp_box_of_row(row, &box, &error) || (box.width > 0 && box.height > 0));
        fp_error_set(&error, FP_NOT_FOUND, "a good row is rejected too");
    }
    out.size = 0;
    error.cause = error.cause == FP_FATAL ? FP_BAD_ROW : error.cause;
    fp_put_reject(&out, parser, item, &error);
    require_json(&out);
    fp_record_free(&record);
    fp_buffer_free(&out);
    fp_ints_free(&indices);
}

static const fp_format *choose_output(size_t number) {
    for (size_t place = 0;; place = fp_formats[place + 1] ? place + 1 : 0)
        if (fp_formats[place]->put_record && !number--)
            return fp_formats[place];
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    fp_inputs inputs = {
        .list = file_of(data, size),
        .rows = (fp_rows_kind)(size % 3),
        .path_template = size % 7 ? NULL : "{label}/{time_start:06d}.mp4",
        .clips_column = size % 5 ? NULL : "timestamp",
    };
    fp_layout layout = {.inputs = &inputs};
    fp_parser parser = {.layout = &layout};
    fp_writer writer = {.format = choose_output(size % 16), .has_extra = true};
    fp_list list;
    fp_error error;
    fp_names_start(&layout.names);
    fp_column_list_add(&writer.columns, fp_text_of("path"));
    bool ok = fp_list_open(&list, &inputs, (fp_wait_hook){0}, (fp_request_worker){0}, &error) &&
              fp_layout_take(&layout, &list, &error);
    fp_repeats repeats = {0};
    for (fp_item item; ok && fp_list_next(&list, &item);)
        if (!fp_is_repeated_record(&repeats, &parser, &item))
            write_row(&parser, &item, &writer);
    fp_repeats_free(&repeats);
    fp_list_close(&list);
    fp_writer_free(&writer);
    fp_parser_free(&parser);
    fp_layout_free(&layout);
    return 0;
}
