#include "table/columns.h"

#include "table/names.h"

fp_cell *fp_columns_find(const fp_cells *cells, fp_text name) {
    fp_cell *alike = NULL;
    for (size_t i = 0; i < cells->count; i++) {
        if (fp_text_equal(cells->at[i].name, name))
            return &cells->at[i];
        if (!alike && fp_text_alike(cells->at[i].name, name))
            alike = &cells->at[i];
    }
    return alike;
}

bool fp_columns_list(const fp_cells *cells, fp_error *error) {
    for (size_t i = 0; i < cells->count && strlen(error->message) + 1 < sizeof error->message; i++)
        fp_error_append(error, "%s %.*s",
                        i ? "," : "; the columns are:", FP_SHOW(cells->at[i].name));
    return false;
}

static bool fail_on_rivals(const fp_row *row, fp_field_id field, const fp_cell *rival,
                           fp_error *error) {
    const char *advice = field == FP_PATH    ? "give --path-column"
                         : field == FP_CLIPS ? "give --clips-column"
                                             : "remove one";
    fp_error_set(error, FP_BAD_ROW, "the columns '%.*s' and '%.*s' mean the same: %s",
                 FP_SHOW(row->by_field[field]->name), FP_SHOW(rival->name), advice);
    return fp_columns_list(&row->cells, error);
}

static bool has_other_clips(const fp_inputs *inputs) {
    return inputs->clips.count || inputs->scenes || inputs->start_column;
}

static bool check_named(const fp_cells *cells, const char *name, const char *option,
                        fp_error *error) {
    if (!name || fp_columns_find(cells, fp_text_of(name)))
        return true;
    fp_error_set(error, FP_BAD_ROW, "no column is called '%s' (%s)", name, option);
    return fp_columns_list(cells, error);
}

static bool rivalry_matters(const fp_inputs *inputs, const fp_row *row, fp_field_id field,
                            const fp_cell *rival) {
    /* In framepick's own rows, the fields come first and the user's columns follow. */
    bool settled = fp_row_is_ours(row) && row->by_field[field]->reserved && !rival->reserved;
    if (field == FP_PATH)
        return !settled && !row->has_own_path && !inputs->path_column && !inputs->path_template;
    if (field == FP_CLIPS)
        return !settled && !inputs->clips_column && !has_other_clips(inputs);
    return inputs->rows != FP_ROWS_NAME_VIDEOS &&
           (fp_field_is_in(FP_ALL_FACTS, field) || field == FP_INDICES);
}

bool fp_columns_assign(const fp_inputs *inputs, fp_row *row, fp_error *error) {
    const fp_cells *cells = &row->cells;
    bool has_rivals = false;
    for (size_t i = cells->count; i--;) {
        fp_field_id field = cells->at[i].field;
        if (field != FP_NO_FIELD) {
            has_rivals |= row->by_field[field] && field != FP_SAMPLERS_OWN;
            row->by_field[field] = &cells->at[i];
        }
    }
    for (size_t i = 0; has_rivals && i < cells->count; i++) {
        const fp_cell *cell = &cells->at[i];
        if (cell->field != FP_NO_FIELD && cell != row->by_field[cell->field] &&
            rivalry_matters(inputs, row, cell->field, cell))
            return fail_on_rivals(row, cell->field, cell, error);
    }

    if (has_other_clips(inputs))
        row->by_field[FP_CLIPS] = NULL;
    else if (inputs->clips_column)
        row->by_field[FP_CLIPS] = fp_columns_find(cells, fp_text_of(inputs->clips_column));
    if (inputs->path_template || row->has_own_path)
        row->by_field[FP_PATH] = NULL;
    else if (inputs->path_column)
        row->by_field[FP_PATH] = fp_columns_find(cells, fp_text_of(inputs->path_column));
    else if (!row->by_field[FP_PATH])
        row->by_field[FP_PATH] = fp_columns_find(cells, fp_text_of(FP_FILE_NAME));
    return check_named(cells, inputs->clips_column, "--clips-column", error) &&
           check_named(cells, inputs->start_column, "--start-column", error) &&
           check_named(cells, inputs->end_column, "--end-column", error);
}

/* Whether another passed-through cell already has the name that `cell` now would. */
static bool is_taken(const fp_cells *cells, const fp_cell *cell) {
    for (size_t i = 0; i < cells->count; i++) {
        const fp_cell *other = &cells->at[i];
        fp_text name = other->name;
        int prefixes = other->prefixes;
        for (; fp_text_starts(name, FP_INPUT_PREFIX); prefixes++)
            name = fp_text_after(name, strlen(FP_INPUT_PREFIX));
        if (other != cell && !other->used && !other->reserved && prefixes == cell->prefixes &&
            fp_text_alike(name, cell->name))
            return true;
    }
    return false;
}

void fp_columns_prefix(fp_cells *cells) {
    for (size_t i = 0; i < cells->count; i++) {
        fp_cell *cell = &cells->at[i];
        if (cell->reserved && !cell->used && !cell->prefixes)
            do
                cell->prefixes++;
            while (is_taken(cells, cell));
    }
}
