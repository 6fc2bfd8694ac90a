#include "table/retype.h"

#include "table/cell.h"
#include "text/json.h"

static bool is_json(fp_text text) {
    fp_json json = fp_json_of(text);
    fp_text value;
    return fp_json_value(&json, &value) && json.at == json.end;
}

static bool is_json_float(fp_text text) {
    return is_json(text) && !fp_json_is_string(text) && memchr(text.data, '.', text.size);
}

/* In a table, lists are JSON already. */
static fp_value value_of_own(const fp_cell *cell, const fp_ints *indices) {
    fp_type type = fp_fields[cell->field].type;
    if (cell->field == FP_INDICES)
        return fp_list_value(FP_TYPE_INT_LIST, indices->at, indices->count);
    if (type == FP_TYPE_TEXT)
        return fp_cell_value(cell);

    bool is_real = type == FP_TYPE_REAL || type == FP_TYPE_SECONDS;
    double number;
    if (fp_cell_number(cell, !is_real, &number)) {
        if (!is_real)
            return fp_int_value((int64_t)number);
        if (!is_json_float(cell->value))
            return (fp_value){.type = FP_TYPE_REAL, .real = number};
    } else if (!cell->is_json && fp_is_gap(cell->value)) {
        return (fp_value){.type = FP_TYPE_NONE};
    }
    if (!cell->is_json && is_json(cell->value))
        return (fp_value){.type = FP_TYPE_LOOSE_JSON, .text = cell->value};
    return fp_cell_value(cell);
}

/* A table's header may be in another letter case. */
static fp_text name_of_own(fp_record *record, const fp_row *row, const fp_cell *cell) {
    fp_buffer *names = &record->names;
    size_t start = names->size;
    if (cell->field == FP_PATH && !row->by_field[FP_PATH])
        fp_put_string(names, FP_INPUT_PREFIX);
    for (size_t i = 0; i < cell->name.size; i++) {
        char letter = cell->name.data[i];
        fp_put_char(names, (char)(cell->is_json ? letter : fp_lower_case(letter)));
    }
    return fp_text_after(fp_buffer_text(names), start);
}

void fp_record_of_row(fp_record *record, const fp_row *row, const fp_ints *indices) {
    const fp_scores *scores = &row->scores;
    fp_record_reserve_names(record, &row->cells);
    if (!row->by_field[FP_PATH])
        fp_record_add(record, FP_PATH, fp_text_value(row->path));
    for (size_t i = 0; i < row->cells.count; i++) {
        const fp_cell *cell = &row->cells.at[i];
        bool is_gap = !cell->value.size && cell->field != FP_WARNINGS;
        if (!cell->reserved && is_gap && cell->used)
            continue; /* an unnamed column that a spreadsheet left at the end */
        if (cell == row->by_field[FP_PATH] && row->path.size < row->address.size)
            fp_record_add(record, FP_PATH, fp_text_value(row->path));
        else if (cell->used && fp_scores_have(scores, cell->field))
            fp_record_add(record, cell->field,
                          fp_scores_value(scores, cell->field, 0, scores->count));
        else if (!cell->reserved)
            fp_record_append(record, cell->name, false, fp_cell_value(cell));
        else if (!is_gap && !fp_text_equal(cell->name, fp_fields[FP_FILES].name))
            fp_record_append(record, name_of_own(record, row, cell), true,
                             value_of_own(cell, indices));
    }
}
