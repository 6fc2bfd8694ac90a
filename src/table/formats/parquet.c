/* A Parquet table as one series of rows, whether it is one file or a folder of parts. */
#include <stdlib.h>

#include "lib/io/file_type.h"
#include "lib/io/paths.h"
#include "lib/util/text.h"
#include "table/columns.h"
#include "table/format.h"
#include "table/parquet/feed.h"
#include "table/parquet/parts.h"
#include "table/parquet/write.h"
#include "table/parser.h"
#include "text/json.h"

/* Start with the first group set and the rest zeroed. It must not move. */
typedef struct {
    const fp_inputs *inputs; /* whose `list` is the table */
    fp_parquet_helper helper;
    fp_waiter waiter;
    fp_parts parts; /* none for one file; the table frees them */

    fp_parquet_answer description; /* of the first part that has rows */
    fp_buffer columns;             /* each ended by a NUL: that part's, and then the folders' */
    size_t column_count;
    fp_error fault; /* FP_OK, or why the rows ended early */

    fp_parquet_feed feed; /* of the current part */
    size_t part, described_part;
    size_t own_columns_size; /* the size of those in `columns` that the files hold */
    int64_t rows_before;     /* in the earlier parts */
    fp_buffer shown_path;    /* what the paths of its cells start with */
    fp_ints order; /* where the part has each column; empty if it has them in the same order */
    fp_ints cell_starts;
    fp_buffer path, partition_values, row, ordered_row;
} parquet_table;

/* A cell's path is opened under --root, and the table's is not. */
static void find_shown_path(const fp_inputs *inputs, fp_buffer *out) {
    fp_text name = fp_text_of(inputs->list);
    if (fp_inputs_take_as_url(inputs, inputs->list)) {
        fp_buffer_set(out, fp_without_download_query(name));
        return;
    }
    const char *under_root = fp_inputs_resolve(inputs, name, out);
    fp_path_status table, other;
    bool is_same = !fp_look_up((fp_access){0}, inputs->list, &table) &&
                   !fp_look_up((fp_access){0}, under_root, &other) &&
                   fp_same_file(table.identity, other.identity);
    char *folder = is_same ? NULL : realpath(".", NULL);
    fp_inputs_resolve(&(fp_inputs){.root = folder}, name, out);
    free(folder);
}

static bool is_folder(const parquet_table *table) {
    return table->parts.names.count;
}

/* Where it fails, the feed has the fault. */
static bool open_part(parquet_table *table, size_t part) {
    fp_parquet_feed *feed = &table->feed;
    fp_parquet_feed_close(feed);
    *feed = (fp_parquet_feed){
        .inputs = table->inputs, .is_list = true, .helper = table->helper, .waiter = table->waiter};
    table->part = part;
    fp_text shown_path = fp_buffer_text(&table->shown_path);
    if (!is_folder(table))
        return fp_parquet_feed_open(feed, table->inputs->list, shown_path);

    const char *name = table->parts.names.at[part];
    table->partition_values.size = 0;
    fp_put_partition_values(&table->partition_values, &table->parts, part);
    fp_set_part_path(&table->path, fp_text_of(table->inputs->list), name);
    fp_set_part_path(&table->row, shown_path, name);
    return fp_parquet_feed_open(feed, fp_buffer_string(&table->path), fp_buffer_text(&table->row));
}

/* Whether it is the fault of that part alone, rather than of the storage or the run. */
static bool costs_one_part(const parquet_table *table) {
    fp_cause cause = table->feed.fault.cause;
    bool ends_run = cause == FP_FATAL || cause == FP_CANCELLED || fp_cause_may_be_storage(cause);
    return is_folder(table) && !ends_run;
}

static void take_fault(parquet_table *table) {
    table->fault = table->feed.fault;
    if (is_folder(table))
        fp_error_prefix(&table->fault, "%s", table->parts.names.at[table->part]);
}

/* In texts that are each ended by a NUL; -1 where it is not among them. */
static int64_t find_place(fp_text names, const char *name) {
    int64_t place = 0;
    for (size_t at = 0; at < names.size; at += strlen(names.data + at) + 1, place++)
        if (!strcmp(names.data + at, name))
            return place;
    return -1;
}

/* Some writers keep a partition's column in the files too. A NUL ends the name. */
static bool files_have_column(const parquet_table *table, fp_text name) {
    return find_place((fp_text){table->columns.data, table->own_columns_size}, name.data) >= 0;
}

static void take_description(parquet_table *table) {
    table->description = table->feed.description;
    table->described_part = table->part;
    fp_buffer_set(&table->columns, fp_buffer_text(&table->feed.columns));
    table->own_columns_size = table->columns.size;
    table->column_count = table->description.column_count;

    fp_text keys = fp_buffer_text(&table->parts.keys), key;
    while (!table->description.stands_for_videos && keys.size && fp_text_split(&keys, '\0', &key)) {
        if (files_have_column(table, key))
            continue;
        fp_put(&table->columns, key.data, key.size + 1);
        table->column_count++;
    }
}

/* Gives the table its description and columns, or its fault. Needs free_table either
 * way. */
static bool open_table(parquet_table *table) {
    find_shown_path(table->inputs, &table->shown_path);
    bool is_described = false;
    size_t count = FP_MAX(table->parts.names.count, 1);
    for (size_t part = 0; part < count && !table->description.rows; part++) {
        if (open_part(table, part)) {
            take_description(table);
            is_described = true;
            continue;
        }
        take_fault(table);
        if (!costs_one_part(table))
            return false;
    }
    if (!is_described)
        return false;
    table->fault.cause = FP_OK;
    if (table->part)
        open_part(table, 0);
    return true;
}

/* Sets `order`, or else the feed's fault. */
static void match_columns(parquet_table *table) {
    fp_parquet_feed *feed = &table->feed;
    fp_text expected = {table->columns.data, table->own_columns_size};
    fp_text found = fp_buffer_text(&feed->columns);
    bool agrees = feed->description.column_count == table->description.column_count;
    table->order.count = 0;
    if (!feed->description.rows || feed->fault.cause != FP_OK || fp_text_equal(found, expected))
        return;
    for (size_t at = 0; agrees && at < expected.size; at += strlen(expected.data + at) + 1) {
        int64_t place = find_place(found, expected.data + at);
        fp_ints_add(&table->order, place);
        agrees = place >= 0;
    }
    if (!agrees)
        fp_error_set(&feed->fault, FP_BAD_ROW, "its columns are not those of %s",
                     table->parts.names.at[table->described_part]);
}

static void put_cells_in_order(parquet_table *table, fp_item *item) {
    fp_ints *starts = &table->cell_starts;
    starts->count = 0;
    for (size_t at = 0; at < item->text.size; at += strlen(item->text.data + at) + 1)
        fp_ints_add(starts, (int64_t)at);
    uint64_t float32_columns = 0;
    table->ordered_row.size = 0;
    for (size_t i = 0; i < table->order.count; i++) {
        size_t place = (size_t)table->order.at[i];
        const char *cell = item->text.data + starts->at[place];
        fp_put(&table->ordered_row, cell, strlen(cell) + 1);
        if (item->float32_columns & fp_column_bit(place))
            float32_columns |= fp_column_bit(i);
    }
    item->text = fp_buffer_text(&table->ordered_row);
    item->float32_columns = float32_columns;
}

/* A row is either its cells, or an object that its video's path follows. */
static void add_partition_values(parquet_table *table, fp_item *item) {
    fp_buffer *row = &table->row;
    bool is_object = item->kind == FP_ITEM_ROW_AND_PATH;
    fp_text before = item->text, ignored;
    if (is_object)
        before.size = strlen(before.data) - 1; /* without its closing brace */
    fp_buffer_set(row, before);

    fp_text keys = fp_buffer_text(&table->parts.keys), key;
    fp_text values = fp_buffer_text(&table->partition_values), value;
    while (keys.size && fp_text_split(&keys, '\0', &key) && fp_text_split(&values, '\0', &value)) {
        if (!is_object && !files_have_column(table, key)) {
            fp_put(row, value.data, value.size + 1);
        } else if (is_object && !fp_json_find(fp_text_of(before.data), key.data, &ignored)) {
            fp_put_string(row, row->size > 1 ? "," : "");
            fp_put_json_string(row, key);
            fp_put_char(row, ':');
            fp_put_text(row, value);
        }
    }
    fp_put_text(row, fp_text_after(item->text, before.size));
    item->text = fp_buffer_text(row);
}

static bool next_of_part(parquet_table *table, fp_item *item) {
    table->feed.helper = table->helper;
    table->feed.waiter = table->waiter;
    if (!fp_parquet_feed_next(&table->feed, item))
        return false;
    item->line += table->rows_before;
    if (table->order.count && item->kind == FP_ITEM_CELLS)
        put_cells_in_order(table, item);
    if (table->parts.keys.size && item->kind != FP_ITEM_PROBLEM)
        add_partition_values(table, item);
    return true;
}

/* The problem that stands for the rest of the current part. */
static fp_item give_up_part(parquet_table *table) {
    fp_parquet_feed *feed = &table->feed;
    fp_error why = feed->fault;
    int64_t line = table->rows_before + feed->next_row + 1;
    fp_error_prefix(&why, "the part %s", table->parts.names.at[table->part]);
    feed->fault.cause = FP_OK;
    feed->next_row = feed->description.rows;
    return fp_problem_item(&table->row, (fp_text){0}, line, &why, (fp_text){0});
}

/* The item is valid until the next call. A part that is damaged, or has other columns, comes as one
 * problem. False at the end. */
static bool next_row(parquet_table *table, fp_item *item) {
    while (!next_of_part(table, item)) {
        bool has_failed = table->feed.fault.cause != FP_OK;
        if (has_failed && costs_one_part(table)) {
            *item = give_up_part(table);
            return true;
        }
        if (has_failed)
            take_fault(table);
        if (has_failed || table->part + 1 >= table->parts.names.count)
            return false;
        table->rows_before += table->feed.description.rows;
        open_part(table, table->part + 1);
        match_columns(table);
    }
    return true;
}

static void close_table(void *state) {
    parquet_table *table = state;
    fp_parquet_feed_close(&table->feed);
    fp_parts_free(&table->parts);
    fp_buffer_free(&table->columns);
    fp_buffer_free(&table->shown_path);
    fp_buffer_free(&table->path);
    fp_buffer_free(&table->partition_values);
    fp_buffer_free(&table->row);
    fp_buffer_free(&table->ordered_row);
    fp_ints_free(&table->order);
    fp_ints_free(&table->cell_starts);
    free(table);
}

/* Parquet. A helper reads its rows, and it is written from JSON Lines once they are all there. */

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
    parquet_table *table = list->state = fp_allocate(1, sizeof *table);
    *table = (parquet_table){.inputs = inputs,
                             .helper = list->helper,
                             .waiter = list->stream.waiter,
                             .parts = list->parts};
    list->parts = (fp_parts){0};
    list->fault = &table->fault;
    if (!open_table(table))
        return fp_fatal(error, "%s", table->fault.message);

    list->columns = fp_buffer_text(&table->columns);
    list->column_count = table->column_count;
    list->row_count = is_folder(table) ? 0 : table->description.rows;
    list->note = &table->description.left_out;
    if (!table->description.stands_for_videos)
        return fp_check_path_columns(inputs, list->columns, error);
    return is_folder(table) || has_parquet_name(list) ||
           fp_fatal(error, "its videos can have paths only if its name ends in .parquet");
}

static bool next(fp_list *list, fp_item *item) {
    parquet_table *table = list->state;
    table->helper = list->helper;
    table->waiter = list->stream.waiter;
    return next_row(table, item);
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
