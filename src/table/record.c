#include "table/record.h"

#include <stdlib.h>

#include "lib/util/digits.h"
#include "text/json.h"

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
    for (fp_field_id field = FP_FIRST_SCORE; field <= FP_CONTENT_BOX; field++)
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
