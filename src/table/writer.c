#include "table/writer.h"

#include <stdlib.h>

#include "table/guard.h"

void fp_table_add_column(fp_table *table, fp_text key) {
    ((fp_column *)FP_APPEND(&table->columns))->key = fp_duplicate(key);
}

int fp_table_find(const fp_table *table, fp_text key, size_t likely) {
    for (size_t i = 0; i < table->columns.count; i++) {
        size_t place = (likely + i) % table->columns.count;
        if (fp_text_is(key, table->columns.at[place].key))
            return (int)place;
    }
    return -1;
}

static void put_csv_cell(const fp_table *table, fp_text text, bool is_path, fp_buffer *out) {
    /* Semicolons and tabs too: a spreadsheet may split a CSV on them, and expose a formula. */
    static const bool needs_quotes[256] = {
        ['"'] = true, [','] = true, [';'] = true, ['\t'] = true, ['\n'] = true, ['\r'] = true};
    bool quoted = false;
    for (size_t i = 0; i < text.size && !quoted; i++)
        quoted =
            needs_quotes[(uint8_t)text.data[i]] && (text.data[i] != ',' || table->format == FP_CSV);
    if (quoted)
        fp_put_char(out, '"');
    if (!table->raw_cells)
        fp_put_string(out, fp_guard_for(text, is_path));
    for (fp_text piece; fp_text_split(&text, '"', &piece);) {
        fp_put_text(out, piece);
        if (text.data)
            fp_put_string(out, "\"\"");
    }
    if (quoted)
        fp_put_char(out, '"');
}

/* One line for each record, whatever its text holds. */
static void put_text_cell(fp_text text, fp_buffer *out) {
    for (fp_text piece; fp_text_split(&text, '\\', &piece);) {
        fp_put_printable(out, piece);
        if (text.data)
            fp_put_string(out, "\\\\");
    }
}

static void put_value(fp_table *table, size_t column, fp_text value, bool is_path, fp_buffer *out) {
    if (column)
        fp_put_char(out, table->format == FP_CSV ? ',' : '\t');
    if (!value.size || fp_text_is(value, "null"))
        return;
    bool string = fp_json_is_string(value);
    if (string) {
        table->cell.size = 0;
        fp_json_decode(&table->cell, value);
        value = fp_buffer_text(&table->cell);
    }
    if (table->format != FP_TEXT)
        put_csv_cell(table, value, is_path, out);
    else if (string)
        put_text_cell(value, out);
    else
        fp_put_text(out, value.data[0] == '[' ? fp_json_inside(value) : value);
}

void fp_table_put_header(fp_table *table, fp_buffer *out) {
    if (table->format != FP_CSV && table->format != FP_TSV)
        return;
    for (size_t i = 0; i < table->columns.count; i++)
        put_value(table, i, fp_text_of(table->columns.at[i].key), false, out);
    if (table->has_extra)
        put_value(table, table->columns.count, fp_text_of("\"extra\""), false, out);
    fp_put_char(out, '\n');
}

static void put_member(fp_buffer *out, bool first, fp_text key, fp_text value) {
    fp_put_char(out, first ? '{' : ',');
    fp_put_text(out, key);
    fp_put_char(out, ':');
    fp_put_text(out, value);
}

static void sort_into_columns(fp_table *table, fp_text record) {
    for (size_t i = 0; i < table->columns.count; i++)
        table->columns.at[i].value.size = 0;
    table->extra.size = 0;
    fp_json json = fp_json_of(record);
    fp_json_enter(&json, '{');
    size_t likely = 0;
    for (fp_text key, value; fp_json_member(&json, &key, &value);) {
        int place = fp_table_find(table, key, likely);
        if (place >= 0) {
            table->columns.at[place].value = value;
            likely = (size_t)place + 1;
        } else if (table->has_extra) {
            put_member(&table->extra, !table->extra.size, key, value);
        }
    }
    if (table->extra.size)
        fp_put_char(&table->extra, '}');
}

void fp_table_put_record(fp_table *table, fp_text record, fp_buffer *out) {
    sort_into_columns(table, record);
    size_t start = out->size;
    for (size_t i = 0; i < table->columns.count; i++) {
        const fp_column *column = &table->columns.at[i];
        if (table->format != FP_JSONL)
            put_value(table, i, column->value, !strcmp(column->key, "\"path\""), out);
        else if (column->value.size)
            put_member(out, out->size == start, fp_text_of(column->key), column->value);
    }
    if (table->has_extra)
        put_value(table, table->columns.count, fp_buffer_text(&table->extra), false, out);
    if (table->format == FP_JSONL)
        fp_put_string(out, out->size == start ? "{}" : "}");
    else if (out->size == start && table->format != FP_TEXT)
        fp_put_string(out, "\"\""); /* readers skip an empty line */
    fp_put_char(out, '\n');
}

void fp_table_free(fp_table *table) {
    for (size_t i = 0; i < table->columns.count; i++)
        free(table->columns.at[i].key);
    free(table->columns.at);
    fp_buffer_free(&table->extra);
    fp_buffer_free(&table->cell);
}
