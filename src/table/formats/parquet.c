/* Parquet. A helper reads its rows, and it is written from JSON Lines once they are all there. */
#include <stdlib.h>

#include "lib/io/file_type.h"
#include "lib/io/registry.h"
#include "table/parquet/feed.h"
#include "table/parquet/out/file.h"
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

/* A cell's path is opened under --root, and the table's is not. For free(). */
static char *path_for_cells(const fp_inputs *inputs) {
    if (fp_inputs_take_as_url(inputs, inputs->list))
        return fp_duplicate(fp_text_of(inputs->list));
    fp_buffer memory = {0};
    const char *under_root = fp_inputs_resolve(inputs, fp_text_of(inputs->list), &memory);
    fp_path_status table, other;
    bool is_same = !fp_look_up((fp_access){0}, inputs->list, &table) &&
                   !fp_look_up((fp_access){0}, under_root, &other) &&
                   fp_same_file(table.identity, other.identity);
    fp_buffer_free(&memory);
    if (is_same)
        return fp_duplicate(fp_text_of(inputs->list));
    char *folder = realpath(".", NULL);
    fp_inputs_resolve(&(fp_inputs){.root = folder}, fp_text_of(inputs->list), &memory);
    free(folder);
    return memory.data;
}

static bool start(fp_list *list, fp_error *error) {
    const fp_inputs *inputs = list->inputs;
    if (list->stream.offset < 0 || !strcmp(inputs->list, "-"))
        return fp_fatal(error, "Parquet is read from its end, so not from a pipe: name its file");
    fp_parquet_feed *feed = list->state = fp_allocate(1, sizeof *feed);
    *feed = (fp_parquet_feed){
        .inputs = inputs, .is_list = true, .helper = list->helper, .waiter = list->stream.waiter};
    list->fault = &feed->fault;
    char *shown_path = path_for_cells(inputs);
    bool ok = fp_parquet_feed_open(feed, inputs->list, fp_text_of(shown_path));
    free(shown_path);
    if (!ok)
        return fp_fatal(error, "%s", feed->fault.message);

    list->columns = fp_buffer_text(&feed->columns);
    list->column_count = feed->description.column_count;
    list->row_count = feed->description.rows;
    list->note = &feed->description.left_out;
    if (!feed->description.stands_for_videos)
        return fp_check_path_columns(inputs, list->columns, error);
    return has_parquet_name(list) ||
           fp_fatal(error, "its videos can have paths only if its name ends in .parquet");
}

static bool next(fp_list *list, fp_item *item) {
    fp_parquet_feed *feed = list->state;
    feed->helper = list->helper;
    feed->waiter = list->stream.waiter;
    return fp_parquet_feed_next(feed, item);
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
    }
    return true;
}

static void close_feed(void *state) {
    fp_parquet_feed_close(state);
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
    .close = close_feed,
    .next = next,
    .split = split,
    .has_columns = true,
    .is_binary = true,
    .extension = "parquet",
    .put_header = put_header,
    .put_record = put_record,
    .convert = fp_write_parquet,
};
