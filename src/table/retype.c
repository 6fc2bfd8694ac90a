#include "table/retype.h"

#include "table/cell.h"
#include "table/record.h"

static bool is_json(fp_text text) {
    fp_json json = fp_json_of(text);
    fp_text value;
    return fp_json_value(&json, &value) && json.at == json.end;
}

static bool is_text_field(const fp_cell *cell) {
    return cell->role == FP_ROLE_PATH || cell->role == FP_ROLE_SAMPLER || cell->role == FP_CODEC ||
           cell->role == FP_COUNTED_BY || cell->role == FP_WARNINGS;
}

/* Leaves the value of one of framepick's fields in `json`, unless it is fine as it is. */
static void spell_value(const fp_cell *cell, const fp_ints *indices, fp_buffer *json) {
    bool is_real = cell->role == FP_FPS || cell->role == FP_DURATION;
    double number;
    if (cell->role == FP_ROLE_INDICES) {
        fp_put_char(json, '[');
        fp_put_ints(json, indices->at, indices->count);
        fp_put_char(json, ']');
        return;
    }
    if (is_text_field(cell))
        return;
    if (!fp_cell_number(cell, !is_real, &number)) {
        if (!cell->is_json && fp_is_gap(cell->value))
            fp_put_string(json, "null");
        return;
    }
    if (!is_real)
        fp_put_int(json, (int64_t)number);
    else if (!is_json(cell->value) || fp_json_is_string(cell->value) ||
             !memchr(cell->value.data, '.', cell->value.size))
        fp_put_real(json, number);
}

/* In a table, lists are JSON already, and the header may be in another letter case. */
static void put_own_field(fp_buffer *out, fp_cell cell, const fp_ints *indices,
                          fp_buffer *scratch) {
    char name[32];
    if (!cell.is_json && cell.name.size <= sizeof name) {
        for (size_t i = 0; i < cell.name.size; i++)
            name[i] = (char)(fp_is_letter(cell.name.data[i]) ? cell.name.data[i] | 0x20
                                                             : cell.name.data[i]);
        cell.name.data = name;
    }
    scratch->size = 0;
    spell_value(&cell, indices, scratch);
    if (scratch->size) {
        cell.value = fp_buffer_text(scratch);
        cell.is_json = true;
    } else if (!cell.is_json && !is_text_field(&cell) && is_json(cell.value)) {
        cell.is_json = cell.loose = true;
    }
    fp_put_cell(out, &cell);
}

void fp_put_retyped_row(fp_buffer *out, const fp_row *row, const fp_ints *indices,
                        fp_buffer *scratch) {
    fp_put_char(out, '{');
    if (!row->by_role[FP_ROLE_PATH]) {
        fp_put_json_key(out, "path");
        fp_put_json_string(out, row->path);
    }
    for (size_t i = 0; i < row->cells.count; i++) {
        fp_cell cell = row->cells.at[i];
        bool is_gap = !cell.value.size && cell.role != FP_WARNINGS;
        cell.prefixes = cell.reserved && cell.role == FP_ROLE_PATH && !row->by_role[FP_ROLE_PATH];
        if (!cell.reserved && is_gap && cell.used)
            continue; /* an unnamed column that a spreadsheet left at the end */
        if (!cell.reserved)
            fp_put_cell(out, &cell);
        else if (!is_gap && !fp_text_is(cell.name, "files"))
            put_own_field(out, cell, indices, scratch);
    }
}
