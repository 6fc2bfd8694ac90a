/* The header is checked once, so that a mistake in it gives one message and not one for each
 * row. */
#include "table/layout.h"

#include <stdlib.h>

#include "lib/util/limits.h"
#include "table/columns.h"
#include "table/row.h"

static bool check_header(fp_layout *layout, fp_error *error) {
    const fp_cells *header = &layout->header;
    for (size_t i = 0; i < header->count; i++) {
        fp_text name = header->at[i].name;
        if (!fp_is_utf8(name))
            return fp_fatal(error, "the header is not UTF-8: save the file as UTF-8");
        if (fp_columns_find(header, name) != &header->at[i])
            return fp_fatal(error, "two columns are called '%.*s'", FP_SHOW(name));
    }
    fp_row row = {.cells = *header};
    if (!fp_columns_assign(layout->inputs, &row, error))
        return false;
    layout->is_ours = fp_row_is_ours(&row);
    bool is_our_text = layout->is_ours && !layout->format->is_binary;
    for (size_t i = 0; is_our_text && i < header->count; i++)
        header->at[i].name = fp_without_guard(header->at[i].name, false);
    layout->has_samplers = row.by_field[FP_SAMPLER];
    layout->expands_extra = layout->inputs->rows != FP_ROWS_NAME_VIDEOS && is_our_text &&
                            header->at[header->count - 1].field == FP_EXTRA;
    if (layout->inputs->rows != FP_ROWS_HOLD_FACTS || row.by_field[FP_FRAMES])
        return true;
    fp_error_set(error, FP_FATAL,
                 "a catalog needs a column called 'frames': make one with probe, or use --from");
    return fp_columns_list(header, error);
}

bool fp_layout_take(fp_layout *layout, const fp_list *list, fp_error *error) {
    layout->format = list->format;
    layout->is_pipe = list->stream.offset < 0;
    layout->labels_are_lists = list->labels_are_lists;
    if (!list->column_count)
        return true;
    if (list->column_count > FP_MAX_COLUMNS)
        return fp_fatal(error, "%s: the header is past the limit of %d columns",
                        fp_list_name(layout->inputs), FP_MAX_COLUMNS);
    fp_text rest = list->columns, name;
    size_t named = 0;
    for (size_t number = 1; fp_take_cell(&rest, &name); number++) {
        if (name.size)
            fp_put(&layout->header_text, name.data, name.size + 1);
        else
            fp_put_format(&layout->header_text, "column_%zu%c", number, '\0');
        named = name.size ? number : named;
    }
    for (rest = fp_buffer_text(&layout->header_text); fp_take_cell(&rest, &name);) {
        fp_cell *cell = FP_APPEND(&layout->header);
        cell->name = name;
        cell->used = layout->header.count > named; /* hidden unless a row has a value there */
        fp_names_classify(&layout->names, cell);
    }
    layout->has_spare_columns = named < layout->header.count && !list->format->is_binary;
    if (check_header(layout, error))
        return true;
    error->cause = FP_FATAL;
    return fp_fail_in(error, "%s", fp_list_name(layout->inputs));
}

bool fp_check_not_output(const fp_layout *layout, fp_identity file, fp_text path, fp_error *error) {
    for (size_t i = 0; i < FP_COUNT(layout->outputs); i++)
        if (fp_same_file(file, layout->outputs[i]))
            return fp_fatal(error, "%.*s is both an input and an output", FP_SHOW(path));
    return true;
}

void fp_layout_free(fp_layout *layout) {
    free(layout->header.at);
    fp_buffer_free(&layout->header_text);
}
