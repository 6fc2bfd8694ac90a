#include "table/csv/as_list.h"

#include <stdlib.h>

#include "table/csv/reader.h"
#include "table/guard.h"
#include "table/json_row.h"
#include "table/parser.h"
#include "table/path_columns.h"

static bool is_header(const void *inputs, const fp_csv_row *names) {
    fp_error ignored;
    return fp_names_give_paths(inputs, fp_buffer_text(&names->text), &ignored);
}

bool fp_is_path_header(const fp_inputs *inputs, fp_text line) {
    fp_csv_row name = {.text = {.data = (char *)line.data, .size = line.size}};
    return is_header(inputs, &name);
}

bool fp_csv_start(fp_list *list, fp_tsv style, bool *is_delimited, fp_error *error) {
    fp_csv *csv = fp_allocate(1, sizeof *csv);
    csv->tsv = style;
    if (fp_csv_find_header(csv, &list->stream, is_header, list->inputs)) {
        list->state = csv;
        list->columns = fp_buffer_text(&csv->header.text);
        list->column_count = csv->header.count;
        list->note = &csv->doubt;
        return true;
    }
    if (is_delimited)
        *is_delimited = csv->header.count > 1;
    fp_check_path_columns(list->inputs, fp_buffer_text(&csv->header.text), error);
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
    const fp_layout *layout = parser->layout;
    fp_cells *cells = &parser->row.cells;
    const char *at = item->text.data, *end = at + item->text.size;
    cells->at = fp_reserve(cells->at, &cells->capacity, layout->header.count, sizeof *cells->at);
    size_t count = 0;
    for (; count < layout->header.count && at < end; count++) {
        fp_cell *cell = &cells->at[count];
        *cell = layout->header.at[count];
        cell->value = fp_text_of(at);
        at += cell->value.size + 1;
        cell->used &= !cell->value.size;
        if (layout->is_ours && fp_may_be_guarded(cell->value))
            cell->value = fp_without_guard(cell->value, cell->field == FP_PATH && cell->reserved);
    }
    cells->count = count;
    if (!layout->expands_extra)
        return true;
    fp_text extra = cells->at[--cells->count].value;
    return !extra.size || fp_split_object(parser, extra, error);
}

void fp_csv_close(void *state) {
    fp_csv_free(state);
    free(state);
}
