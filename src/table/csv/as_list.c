#include "table/csv/as_list.h"

#include <stdlib.h>

#include "table/csv/reader.h"
#include "table/guard.h"
#include "table/json_row.h"
#include "table/parser.h"
#include "table/template.h"

static bool has_column(void *names, fp_text name, fp_text *value, fp_error *error) {
    *value = fp_text_of("0");
    return fp_csv_column(names, name) >= 0 ||
           fp_fatal(error, "no column is called '%.*s' (--path-template)", FP_SHOW(name));
}

static bool gives_paths(const fp_inputs *inputs, const fp_csv_row *names, fp_error *error) {
    if (inputs->path_template) {
        fp_buffer ignored = {0};
        bool ok =
            fp_template_expand(inputs->path_template, has_column, (void *)names, &ignored, error);
        fp_buffer_free(&ignored);
        return ok;
    }
    if (inputs->path_column)
        return fp_csv_column(names, fp_text_of(inputs->path_column)) >= 0 ||
               fp_fatal(error, "no column is called '%s' (--path-column)", inputs->path_column);
    fp_text rest = fp_text_of(FP_PATH_COLUMNS);
    for (fp_text name; fp_text_split(&rest, ',', &name);)
        if (fp_csv_column(names, fp_text_trim(name)) >= 0)
            return true;
    return fp_fatal(error, "no column is called " FP_PATH_COLUMNS
                           ": give --path-column or --path-template");
}

static bool is_header(const void *inputs, const fp_csv_row *names) {
    fp_error ignored;
    return gives_paths(inputs, names, &ignored);
}

bool fp_is_path_header(const fp_inputs *inputs, fp_text line) {
    fp_csv_row name = {.text = {.data = (char *)line.data, .size = line.size}};
    return is_header(inputs, &name);
}

static void explain_header(const fp_inputs *inputs, const fp_csv_row *header, fp_error *error) {
    gives_paths(inputs, header, error);
    error->cause = FP_FATAL;
    fp_error_append(error, "; the columns are:");
    fp_text rest = fp_buffer_text(&header->text);
    for (fp_text name; fp_csv_cell(&rest, &name);)
        fp_error_append(error, " %.*s%s", FP_SHOW(name), rest.size ? "," : "");
}

bool fp_csv_start(fp_list *list, fp_tsv style, bool *is_delimited, fp_error *error) {
    fp_csv *csv = fp_allocate(1, sizeof *csv);
    csv->tsv = style;
    if (fp_csv_find_header(csv, &list->stream, is_header, list->inputs)) {
        list->state = csv;
        list->columns = fp_buffer_text(&csv->header.text);
        list->column_count = csv->header.count;
        list->doubt = &csv->doubt;
        return true;
    }
    if (is_delimited)
        *is_delimited = csv->header.count > 1;
    explain_header(list->inputs, &csv->header, error);
    fp_csv_close(csv);
    return false;
}

bool fp_csv_next_item(fp_list *list, fp_item *item) {
    fp_csv *csv = list->state;
    fp_error problem;
    int64_t line;
    fp_csv_status status = fp_csv_next(csv, &list->stream, &line, &problem);
    fp_text text = fp_buffer_text(&csv->row.text);
    if (status == FP_CSV_ROW)
        *item = (fp_item){.text = text, .line = line, .kind = FP_ITEM_CELLS};
    else if (status == FP_CSV_BAD_ROW)
        *item = fp_problem_item(&list->problem, (fp_text){0}, line, &problem, text);
    return status != FP_CSV_END;
}

bool fp_csv_split_item(fp_parser *parser, const fp_item *item, fp_error *error) {
    fp_text text = item->text;
    const fp_layout *layout = parser->layout;
    fp_cells *cells = &parser->row.cells;
    for (fp_text value; cells->count < layout->header.count && fp_csv_cell(&text, &value);) {
        const fp_cell *column = &layout->header.at[cells->count];
        fp_cell *cell = FP_APPEND(cells);
        *cell = *column;
        bool is_path = cell->field == FP_PATH && cell->reserved;
        cell->value = layout->is_ours ? fp_without_guard(value, is_path) : value;
        cell->used &= !value.size;
    }
    if (!layout->expands_extra)
        return true;
    fp_text extra = cells->at[--cells->count].value;
    return !extra.size || fp_split_object(parser, extra, error);
}

void fp_csv_close(void *state) {
    fp_csv_free(state);
    free(state);
}
