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

static bool fail_on_rivals(const fp_row *row, int role, const fp_cell *rival, fp_error *error) {
    const char *advice = role == FP_ROLE_PATH    ? "give --path-column"
                         : role == FP_ROLE_CLIPS ? "give --clips-column"
                                                 : "remove one";
    fp_error_set(error, FP_BAD_ROW, "the columns '%.*s' and '%.*s' mean the same: %s",
                 FP_SHOW(row->by_role[role]->name), FP_SHOW(rival->name), advice);
    return fp_columns_list(&row->cells, error);
}

static bool rivalry_matters(const fp_inputs *inputs, const fp_row *row, int role,
                            const fp_cell *rival) {
    /* In framepick's own rows, the fields come first and the user's columns follow. */
    bool settled = fp_row_is_ours(row) && row->by_role[role]->reserved && !rival->reserved;
    if (role == FP_ROLE_PATH)
        return !settled && !inputs->path_column && !inputs->path_template;
    if (role == FP_ROLE_CLIPS)
        return !settled && !inputs->clips_column && !inputs->clips.count && !inputs->scenes;
    return inputs->rows != FP_ROWS_NAME_VIDEOS && (role < FP_FACT_COUNT || role == FP_ROLE_INDICES);
}

bool fp_columns_assign(const fp_inputs *inputs, fp_row *row, fp_error *error) {
    const fp_cells *cells = &row->cells;
    bool has_rivals = false;
    memset(row->by_role, 0, sizeof row->by_role);
    for (size_t i = cells->count; i--;) {
        int role = cells->at[i].role;
        if (role != FP_ROLE_NONE) {
            has_rivals |= row->by_role[role] && role != FP_ROLE_SAMPLED;
            row->by_role[role] = &cells->at[i];
        }
    }
    for (size_t i = 0; has_rivals && i < cells->count; i++) {
        const fp_cell *cell = &cells->at[i];
        if (cell->role != FP_ROLE_NONE && cell != row->by_role[cell->role] &&
            rivalry_matters(inputs, row, cell->role, cell))
            return fail_on_rivals(row, cell->role, cell, error);
    }

    if (inputs->clips.count || inputs->scenes)
        row->by_role[FP_ROLE_CLIPS] = NULL;
    else if (inputs->clips_column)
        row->by_role[FP_ROLE_CLIPS] = fp_columns_find(cells, fp_text_of(inputs->clips_column));
    if (inputs->path_template)
        row->by_role[FP_ROLE_PATH] = NULL;
    else if (inputs->path_column)
        row->by_role[FP_ROLE_PATH] = fp_columns_find(cells, fp_text_of(inputs->path_column));
    if (!inputs->clips_column || row->by_role[FP_ROLE_CLIPS])
        return true;
    fp_error_set(error, FP_BAD_ROW, "no column is called '%s' (--clips-column)",
                 inputs->clips_column);
    return fp_columns_list(cells, error);
}

/* Whether another passed-through cell already has the name that `cell` now would. */
static bool is_taken(const fp_cells *cells, const fp_cell *cell) {
    for (size_t i = 0; i < cells->count; i++) {
        const fp_cell *other = &cells->at[i];
        fp_text name = other->name;
        int prefixes = other->prefixes;
        for (; fp_text_starts(name, "input_"); prefixes++)
            name = fp_text_after(name, strlen("input_"));
        if (other != cell && !other->used && !other->reserved && prefixes == cell->prefixes &&
            fp_text_alike(name, cell->name))
            return true;
    }
    return false;
}

void fp_columns_prefix(fp_cells *cells) {
    for (size_t i = 0; i < cells->count; i++) {
        fp_cell *cell = &cells->at[i];
        if (cell->reserved && !cell->used)
            do
                cell->prefixes++;
            while (is_taken(cells, cell));
    }
}
