#include "table/record.h"

#include <stdlib.h>

#include "lib/util/number.h"
#include "table/row.h"
#include "text/json.h"

const fp_value *fp_record_find(const fp_record *record, fp_field_id field) {
    for (size_t i = 0; i < record->count; i++)
        if (record->at[i].is_ours && fp_text_equal(record->at[i].name, fp_fields[field].name))
            return &record->at[i].value;
    return NULL;
}

void fp_record_add_facts(fp_record *record, fp_text path, const fp_facts *facts) {
    fp_record_add(record, FP_PATH, fp_text_value(path));
    record->at =
        fp_reserve(record->at, &record->capacity, record->count + FP_LAST_FACT, sizeof *record->at);
    fp_named_value *added = &record->at[record->count];
    for (fp_field_id fact = FP_FIRST_FACT; fact <= FP_LAST_FACT; fact++) {
        if (!fp_facts_have(facts, fact))
            continue;
        added->name = fp_fields[fact].name;
        added->value = facts->of[fact];
        added->is_ours = true;
        added++;
    }
    record->count = (size_t)(added - record->at);
}

void fp_record_add_scores(fp_record *record, const fp_scores *scores, size_t first, size_t count) {
    for (fp_field_id field = FP_FIRST_SCORE; field <= FP_CLIP_BOX; field++)
        if (fp_scores_have(scores, field))
            fp_record_add(record, field, fp_scores_value(scores, field, first, count));
}

void fp_put_output_name(fp_buffer *out, const fp_cell *cell) {
    for (int i = 0; i < cell->prefixes; i++)
        fp_put_string(out, FP_INPUT_PREFIX);
    fp_put_text(out, cell->name);
}

void fp_record_reserve_names(fp_record *record, const fp_cells *cells) {
    size_t size = 0;
    for (size_t i = 0; i < cells->count; i++)
        size +=
            cells->at[i].name.size + (size_t)(cells->at[i].prefixes + 1) * strlen(FP_INPUT_PREFIX);
    fp_buffer_room(&record->names, size);
}

fp_value fp_cell_value(const fp_cell *cell) {
    if (!cell->is_json)
        return fp_text_value(cell->value);
    return (fp_value){.type = cell->loose ? FP_TYPE_LOOSE_JSON : FP_TYPE_JSON, .text = cell->value};
}

static fp_text output_name(fp_record *record, const fp_cells *cells, const fp_cell *cell) {
    if (!cell->prefixes)
        return cell->name;
    size_t start = record->names.size;
    if (!start)
        fp_record_reserve_names(record, cells);
    fp_put_output_name(&record->names, cell);
    return fp_text_after(fp_buffer_text(&record->names), start);
}

void fp_record_add_cells(fp_record *record, const fp_cells *cells) {
    for (size_t i = 0; i < cells->count; i++) {
        const fp_cell *cell = &cells->at[i];
        if (!cell->used)
            fp_record_append(record, output_name(record, cells, cell), false, fp_cell_value(cell));
    }
}

/* Appends `mark`, which is a brace or a comma, and then the member. Most of a record's members are
 * whole numbers under framepick's own names, which are written with one check for room. */
static void put_member(fp_buffer *out, char mark, const fp_named_value *member) {
    const fp_value *value = &member->value;
    if (!member->is_ours) {
        fp_put_char(out, mark);
        fp_put_json_string(out, member->name);
        fp_put_char(out, ':');
        fp_put_json_value(out, value);
        return;
    }
    char *at = fp_buffer_room(out, strlen(",\"\":") + member->name.size + FP_LONGEST_INT);
    *at = mark;
    at = fp_write_json_key(at + 1, member->name);
    if (value->type == FP_TYPE_INT) {
        at = fp_write_int(at, value->number);
        out->size = (size_t)(at - out->data);
        return;
    }
    out->size = (size_t)(at - out->data);
    if (value->type == FP_TYPE_TEXT)
        fp_put_json_string(out, value->text);
    else
        fp_put_json_value(out, value);
}

void fp_put_json_record(fp_buffer *out, const fp_record *record) {
    if (!record->count)
        fp_put_char(out, '{');
    for (size_t i = 0; i < record->count; i++)
        put_member(out, i ? ',' : '{', &record->at[i]);
    fp_put_char(out, '}');
}

void fp_record_free(fp_record *record) {
    free(record->at);
    fp_buffer_free(&record->names);
}

static bool is_json(fp_text text) {
    fp_json json = fp_json_of(text);
    fp_text value;
    return fp_json_value(&json, &value) && json.at == json.end;
}

static bool is_json_float(fp_text text) {
    return is_json(text) && !fp_json_is_string(text) && memchr(text.data, '.', text.size);
}

/* Gives one of framepick's fields its type back. In CSV, a list is already written as JSON. */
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
    } else if (!cell->is_json && fp_is_missing_value(cell->value)) {
        return (fp_value){.type = FP_TYPE_NONE};
    }
    if (!cell->is_json && is_json(cell->value))
        return (fp_value){.type = FP_TYPE_LOOSE_JSON, .text = cell->value};
    return fp_cell_value(cell);
}

/* The name of one of framepick's fields, in lower case: a CSV header may have been changed. */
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
