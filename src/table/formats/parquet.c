/* The format parquet. A table is one file or a folder of parts (parquet/parts.h). This file joins
 * the rows of all parts into one series; parquet/feed.h reads each part.
 *
 * Output is written as JSON Lines first, and converted at the end (parquet/write.h). */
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

/* A table that is being read. It must not move in memory. */
typedef struct {
    const fp_inputs *inputs; /* its `list` is the path of the table */
    fp_request_worker worker;
    fp_wait_hook wait_hook;
    fp_parts parts; /* empty if the table is one file */

    fp_parquet_answer description; /* of the first part that has rows */
    fp_buffer columns; /* that part's names, then the KEY=VALUE folders' keys; each ends in a NUL */
    size_t column_count;
    fp_error fault; /* FP_OK, or why the rows ended early */

    fp_parquet_feed feed; /* of the current part */
    size_t part, described_part;
    size_t own_columns_size; /* how many bytes of `columns` come from the files */
    int64_t rows_before;     /* in the earlier parts */
    fp_buffer shown_path;    /* the start of the paths of videos inside the table */
    fp_ints order; /* each column's index in the current part; empty if the order is the same */
    fp_ints cell_starts;
    fp_buffer path, partition_values, row, ordered_row;
} parquet_table;

/* Finds the table's path as it appears in the paths of its videos. Those are opened under --root,
 * but the table is not, so the path may have to be made absolute. */
static void find_shown_path(const fp_inputs *inputs, fp_buffer *out) {
    fp_text name = fp_text_of(inputs->list);
    if (fp_inputs_take_as_url(inputs, inputs->list)) {
        fp_buffer_set(out, fp_without_download_query(name));
        return;
    }
    const char *under_root = fp_inputs_resolve(inputs, name, out);
    fp_path_status table, other;
    bool is_same = !fp_stat_path((fp_access){0}, inputs->list, &table) &&
                   !fp_stat_path((fp_access){0}, under_root, &other) &&
                   fp_same_file(table.identity, other.identity);
    char *folder = is_same ? NULL : realpath(".", NULL);
    fp_inputs_resolve(&(fp_inputs){.root = folder}, name, out);
    free(folder);
}

static bool is_folder(const parquet_table *table) {
    return table->parts.names.count;
}

/* On failure, the error is in table->feed.fault. */
static bool open_part(parquet_table *table, size_t part) {
    fp_parquet_feed *feed = &table->feed;
    fp_parquet_feed_close(feed);
    *feed = (fp_parquet_feed){.inputs = table->inputs,
                              .is_list = true,
                              .worker = table->worker,
                              .wait_hook = table->wait_hook};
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

/* Whether the error concerns only the current part, and not the storage or the whole run. */
static bool concerns_one_part(const parquet_table *table) {
    fp_cause cause = table->feed.fault.cause;
    bool ends_run = cause == FP_FATAL || cause == FP_CANCELLED || fp_cause_may_be_storage(cause);
    return is_folder(table) && !ends_run;
}

static void take_fault(parquet_table *table) {
    table->fault = table->feed.fault;
    if (is_folder(table))
        fp_error_prefix(&table->fault, "%s", table->parts.names.at[table->part]);
}

/* The index of `name` among names that are each ended by a NUL, or -1. */
static int64_t find_name(fp_text names, const char *name) {
    int64_t place = 0;
    for (size_t at = 0; at < names.size; at += strlen(names.data + at) + 1, place++)
        if (!strcmp(names.data + at, name))
            return place;
    return -1;
}

/* Some writers store a partition's key in the files too. `name` must be followed by a NUL. */
static bool files_have_column(const parquet_table *table, fp_text name) {
    return find_name((fp_text){table->columns.data, table->own_columns_size}, name.data) >= 0;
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

/* Sets the description and the columns, or on failure the fault. */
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
        if (!concerns_one_part(table))
            return false;
    }
    if (!is_described)
        return false;
    table->fault.cause = FP_OK;
    if (table->part)
        open_part(table, 0);
    return true;
}

/* Sets `order` for the current part. If its columns differ from the table's, sets the feed's
 * fault. */
static void match_columns(parquet_table *table) {
    fp_parquet_feed *feed = &table->feed;
    fp_text expected = {table->columns.data, table->own_columns_size};
    fp_text found = fp_buffer_text(&feed->columns);
    bool agrees = feed->description.column_count == table->description.column_count;
    table->order.count = 0;
    if (!feed->description.rows || feed->fault.cause != FP_OK || fp_text_equal(found, expected))
        return;
    for (size_t at = 0; agrees && at < expected.size; at += strlen(expected.data + at) + 1) {
        int64_t place = find_name(found, expected.data + at);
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

/* Adds the values of the KEY=VALUE folders to a row. The row is either cells, or a JSON object
 * followed by its video's path. */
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
    table->feed.worker = table->worker;
    table->feed.wait_hook = table->wait_hook;
    if (!fp_parquet_feed_next(&table->feed, item))
        return false;
    item->line += table->rows_before;
    if (table->order.count && item->kind == FP_ITEM_CELLS)
        put_cells_in_order(table, item);
    if (table->parts.keys.size && item->kind != FP_ITEM_PROBLEM)
        add_partition_values(table, item);
    return true;
}

/* Skips the rest of the current part, and returns one reject for it. */
static fp_item skip_rest_of_part(parquet_table *table) {
    fp_parquet_feed *feed = &table->feed;
    fp_error why = feed->fault;
    int64_t line = table->rows_before + feed->next_row + 1;
    fp_error_prefix(&why, "the part %s", table->parts.names.at[table->part]);
    feed->fault.cause = FP_OK;
    feed->next_row = feed->description.rows;
    return fp_problem_item(&table->row, (fp_text){0}, line, &why, (fp_text){0});
}

/* A part that is damaged, or has other columns, gives one FP_ITEM_PROBLEM. */
static bool next_row(parquet_table *table, fp_item *item) {
    while (!next_of_part(table, item)) {
        bool has_failed = table->feed.fault.cause != FP_OK;
        if (has_failed && concerns_one_part(table)) {
            *item = skip_rest_of_part(table);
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

static bool has_parquet_name(const fp_list *list) {
    return fp_archive_format_of(fp_text_of(list->inputs->list)) == &fp_parquet_archive;
}

/* The name counts too, so that a damaged file or a Git LFS pointer gets a message about Parquet. */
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
                             .worker = list->worker,
                             .wait_hook = list->stream.wait_hook,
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
    table->worker = list->worker;
    table->wait_hook = list->stream.wait_hook;
    return next_row(table, item);
}

/* In Parquet every row has every column. So in a table that framepick wrote, a null in one of its
 * own columns stands for a field that the record did not have. */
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
