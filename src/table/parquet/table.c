#include "table/parquet/table.h"

#include <stdlib.h>

#include "lib/io/registry.h"
#include "lib/util/path.h"
#include "text/json.h"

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

static bool is_folder(const fp_parquet_table *table) {
    return table->parts.names.count;
}

/* Where it fails, the feed has the fault. */
static bool open_part(fp_parquet_table *table, size_t part) {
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
static bool costs_one_part(const fp_parquet_table *table) {
    fp_cause cause = table->feed.fault.cause;
    bool ends_run = cause == FP_FATAL || cause == FP_CANCELLED || fp_cause_may_be_storage(cause);
    return is_folder(table) && !ends_run;
}

static void take_fault(fp_parquet_table *table) {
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
static bool files_have_column(const fp_parquet_table *table, fp_text name) {
    return find_place((fp_text){table->columns.data, table->own_columns_size}, name.data) >= 0;
}

static void take_description(fp_parquet_table *table) {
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

bool fp_parquet_table_open(fp_parquet_table *table) {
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
static void match_columns(fp_parquet_table *table) {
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

static void put_cells_in_order(fp_parquet_table *table, fp_item *item) {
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
static void add_partition_values(fp_parquet_table *table, fp_item *item) {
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

static bool next_of_part(fp_parquet_table *table, fp_item *item) {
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
static fp_item give_up_part(fp_parquet_table *table) {
    fp_parquet_feed *feed = &table->feed;
    fp_error why = feed->fault;
    int64_t line = table->rows_before + feed->next_row + 1;
    fp_error_prefix(&why, "the part %s", table->parts.names.at[table->part]);
    feed->fault.cause = FP_OK;
    feed->next_row = feed->description.rows;
    return fp_problem_item(&table->row, (fp_text){0}, line, &why, (fp_text){0});
}

bool fp_parquet_table_next(fp_parquet_table *table, fp_item *item) {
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

void fp_parquet_table_close(fp_parquet_table *table) {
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
}
