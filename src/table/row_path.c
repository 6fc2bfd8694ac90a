#include "table/row_path.h"

#include <limits.h>

#include "lib/remote/secrets.h"
#include "lib/remote/url.h"
#include "lib/util/path.h"
#include "table/cell.h"
#include "table/columns.h"
#include "table/parser.h"
#include "table/template.h"
#include "text/json.h"

fp_text fp_tidy_path(const fp_inputs *inputs, fp_text path) {
    fp_text tidy = fp_text_trim(path);
    if (tidy.size > 2 && tidy.data[0] == '"' && tidy.data[tidy.size - 1] == '"')
        tidy = fp_json_inside(tidy);
    return tidy.size == path.size || fp_input_exists(inputs, path) ? path : tidy;
}

bool fp_parser_lookup(void *context, fp_text name, fp_text *value, fp_error *error) {
    fp_parser *parser = context;
    const fp_cell *cell = fp_columns_find(&parser->row.cells, name);
    if (!cell) {
        fp_error_set(error, FP_BAD_ROW, "no column is called '%.*s'", FP_SHOW(name));
        return fp_columns_list(&parser->row.cells, error);
    }
    parser->scratch.size = 0;
    *value = fp_text_trim(fp_cell_text(cell, &parser->scratch));
    bool plain = !cell->is_json || fp_json_is_string(cell->value) ||
                 fp_is_digit(value->data[value->size - 1]);
    return (value->size && plain) ||
           fp_fail(error, FP_BAD_ROW, "%.*s is empty, or is not text or a number", FP_SHOW(name));
}

static bool gave_path(const fp_cell *cell, fp_text value, fp_text path) {
    value = fp_text_trim(value);
    path = fp_text_trim(path);
    bool is_file_name = cell->field != FP_PATH;
    if (is_file_name && path.size > value.size && path.data[path.size - value.size - 1] == '/')
        path = fp_text_after(path, path.size - value.size);
    return fp_text_equal(value, path);
}

static void put_under_url(fp_parser *parser, fp_text table) {
    if (fp_scheme_of(table) != FP_S3)
        table.size = strcspn(table.data, "?#");
    fp_buffer_set(&parser->scratch, (fp_text){table.data, table.size - fp_path_name(table).size});
    fp_inputs folder = {.root = fp_buffer_string(&parser->scratch),
                        .remote = parser->layout->inputs->remote};
    fp_inputs_resolve(&folder, parser->row.path, &parser->built_path);
    parser->row.path = fp_buffer_text(&parser->built_path);
}

/* For a file_name. A pipe, such as /dev/fd/63, has no folder. */
static void put_under_table(fp_parser *parser) {
    const fp_inputs *inputs = parser->layout->inputs;
    fp_row *row = &parser->row;
    fp_text table = fp_text_of(inputs->list);
    bool has_folder = !parser->layout->is_pipe && !fp_text_starts(table, "/dev/std");
    if (inputs->root || !has_folder || !row->path.size || fp_text_starts(row->path, "/"))
        return;
    if (fp_is_remote_path(inputs->remote, row->path))
        return;
    if (fp_is_remote_path(inputs->remote, table)) {
        put_under_url(parser, table);
        return;
    }
    fp_buffer_set(&parser->built_path,
                  (fp_text){table.data, table.size - fp_path_name(table).size});
    fp_put_text(&parser->built_path, row->path);
    row->path = fp_buffer_text(&parser->built_path);
}

bool fp_find_path(fp_parser *parser, fp_error *error) {
    const fp_inputs *inputs = parser->layout->inputs;
    fp_row *row = &parser->row;
    if (inputs->path_template) {
        parser->built_path.size = 0;
        if (!fp_template_expand(inputs->path_template, fp_parser_lookup, parser,
                                &parser->built_path, error))
            return false;
        row->path = fp_buffer_text(&parser->built_path);
        return true;
    }
    fp_cell *cell = (fp_cell *)row->by_field[FP_PATH];
    if (!cell && row->path.size && !inputs->path_column)
        return true; /* a reject's own path */
    if (!cell) {
        fp_error_set(error, FP_BAD_ROW, "no column is called %s",
                     inputs->path_column ? inputs->path_column : FP_NO_PATH_COLUMN);
        return fp_columns_list(&row->cells, error);
    }
    bool is_reject = row->path.size && !inputs->path_column;
    fp_text path = fp_cell_text(cell, &parser->memory);
    if (is_reject) {
        /* A template or another column may have given its path. */
        cell->used = gave_path(cell, path, row->path);
        return true;
    }
    if (cell->is_json && !fp_json_is_string(cell->value))
        return fp_fail(error, FP_BAD_ROW, "%.*s is %.*s, not a path in quotes", FP_SHOW(cell->name),
                       FP_SHOW(cell->value));
    cell->used = true;
    row->path = cell->is_json || fp_row_is_ours(row) ? path : fp_tidy_path(inputs, path);
    if (cell->field != FP_PATH && !inputs->path_column)
        put_under_table(parser);
    return true;
}

bool fp_check_path(const fp_inputs *inputs, fp_row *row, fp_error *error) {
    if (row->path.size >= PATH_MAX) {
        row->path.size = 256;
        return fp_fail(error, FP_BAD_ROW, "the path is past the limit of %d bytes", PATH_MAX - 1);
    }
    if (!row->path.size || memchr(row->path.data, '\0', row->path.size))
        return fp_fail(error, FP_BAD_ROW,
                       row->path.size ? "the path holds a NUL byte" : "the path is empty");
    return inputs->raw_names || fp_is_utf8(row->path) ||
           fp_fail(error, FP_BAD_NAME,
                   "the path is not UTF-8: rename the file, or give --raw-names");
}

void fp_hide_secrets_of_path(fp_parser *parser) {
    fp_row *row = &parser->row;
    fp_buffer *shown = &parser->public_path;
    row->address = row->path;
    if (!fp_is_remote_path(parser->layout->inputs->remote, row->path))
        return;
    fp_buffer_set(shown, row->path);
    shown->size = fp_remove_secrets_of_url(shown->data, shown->size);
    row->path = fp_buffer_text(shown);
}
