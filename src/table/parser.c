#include "table/parser.h"

#include <limits.h>
#include <stdlib.h>

#include "lib/util/json.h"
#include "lib/util/limits.h"
#include "table/cell.h"
#include "table/clips.h"
#include "table/columns.h"
#include "table/guard.h"
#include "table/template.h"

/* Spaces and quotes around a typed path are dropped, unless a file really has them. */
static fp_text tidy_path(const fp_inputs *inputs, fp_text path) {
    fp_text tidy = fp_text_trim(path);
    if (tidy.size > 2 && tidy.data[0] == '"' && tidy.data[tidy.size - 1] == '"')
        tidy = fp_json_inside(tidy);
    return tidy.size == path.size || fp_input_exists(inputs, path) ? path : tidy;
}

static void cut_labels(fp_parser *parser, fp_text line) {
    fp_text labels = fp_split_labels(&line);
    fp_buffer *out = &parser->memory;
    size_t count = 0;
    fp_put_char(out, '[');
    for (const char *at = labels.data, *end = at + labels.size; at < end;
         at = fp_skip_space(at, end)) {
        char *after;
        char digits[24] = {0};
        memcpy(digits, at, FP_MIN((size_t)(end - at), sizeof digits - 1));
        if (count++)
            fp_put_char(out, ',');
        fp_put_int(out, strtoll(digits, &after, 10));
        at += FP_MAX(after - digits, 1);
    }
    fp_put_char(out, ']');
    fp_text value = fp_buffer_text(out);
    if (!parser->layout->labels_are_lists && count <= 1)
        value = count ? fp_json_inside(value) : fp_text_of("-1");
    parser->row.path = line;
    *(fp_cell *)FP_APPEND(&parser->row.cells) = (fp_cell){
        .name = FP_LITERAL("path"), .value = line, .role = FP_ROLE_PATH, .reserved = true};
    *(fp_cell *)FP_APPEND(&parser->row.cells) = (fp_cell){
        .name = FP_LITERAL("label"), .value = value, .role = FP_ROLE_NONE, .is_json = true};
}

static bool cut_object(fp_parser *parser, fp_text object, fp_error *error) {
    fp_cells *cells = &parser->row.cells;
    fp_json json = fp_json_of(object);
    fp_json_enter(&json, '{');
    for (fp_text key, value; fp_json_member(&json, &key, &value);) {
        if (cells->count == FP_MAX_COLUMNS)
            return fp_fail(error, FP_BAD_ROW, "the row is past the limit of %d columns",
                           FP_MAX_COLUMNS);
        fp_cell *cell = FP_APPEND(cells);
        cell->name = json.key_escaped
                         ? fp_cell_text(&(fp_cell){.value = key, .is_json = true}, &parser->memory)
                         : fp_json_inside(key);
        cell->value = value;
        cell->is_json = true;
        cell->loose = json.loose;
        fp_names_classify(&parser->layout->names, cell);
    }
    return fp_json_finish(&json, error);
}

static bool is_reject(const fp_cells *cells) {
    if (cells->count < 3 || cells->count > 5)
        return false;
    for (size_t i = 0; i < cells->count; i++)
        if (fp_text_find_word("cause|message|path|line|row", '|', cells->at[i].name) < 0)
            return false;
    const fp_cell *cause = fp_columns_find(cells, fp_text_of("cause"));
    bool known = false;
    for (int i = 0; cause && fp_json_is_string(cause->value) && i < FP_CAUSE_COUNT; i++)
        known |= fp_text_is(fp_json_inside(cause->value), fp_cause_name((fp_cause)i));
    return known && fp_columns_find(cells, fp_text_of("message")) &&
           fp_columns_find(cells, fp_text_of("path"));
}

/* A line of a rejects file stands for the row that it holds, or else for its path. */
static bool unwrap_reject(fp_parser *parser, fp_error *error) {
    fp_row *row = &parser->row;
    const fp_cell *inner = fp_columns_find(&row->cells, fp_text_of("row"));
    row->path = fp_cell_text(fp_columns_find(&row->cells, fp_text_of("path")), &parser->memory);
    parser->original =
        inner ? inner->value : fp_columns_find(&row->cells, fp_text_of("path"))->value;
    row->cells.count = 0;
    if (parser->original.data[0] == '{')
        return cut_object(parser, parser->original, error);
    return row->path.size ||
           fp_fail(error, FP_BAD_ROW,
                   "this row could not be read the first time: mend it in its own file");
}

static bool cut_json(fp_parser *parser, fp_text text, fp_error *error) {
    fp_text value;
    fp_json json = fp_json_of(text);
    if (fp_json_is_string(text) && fp_json_value(&json, &value) && fp_json_finish(&json, error)) {
        parser->row.path =
            fp_cell_text(&(fp_cell){.value = value, .is_json = true}, &parser->memory);
        parser->original = value;
        return true;
    }
    if (!cut_object(parser, text, error))
        return false;
    parser->original = text;
    return !is_reject(&parser->row.cells) || unwrap_reject(parser, error);
}

static bool cut_cells(fp_parser *parser, fp_text text, fp_error *error) {
    const fp_layout *layout = parser->layout;
    fp_cells *cells = &parser->row.cells;
    for (fp_text value; cells->count < layout->header.count && fp_csv_cell(&text, &value);) {
        const fp_cell *column = &layout->header.at[cells->count];
        fp_cell *cell = FP_APPEND(cells);
        *cell = *column;
        bool is_path = cell->role == FP_ROLE_PATH && cell->reserved;
        cell->value = layout->is_ours ? fp_without_guard(value, is_path) : value;
        cell->used &= !value.size;
    }
    if (!layout->expands_extra)
        return true;
    fp_text extra = cells->at[--cells->count].value;
    return !extra.size || cut_object(parser, extra, error);
}

static bool cut_problem(fp_row *row, const fp_item *item, fp_error *error) {
    row->path = fp_text_of(item->text.data);
    return fp_fail(error, item->cause, "%s", item->text.data + row->path.size + 1);
}

static bool cut(fp_parser *parser, const fp_item *item, fp_error *error) {
    fp_row *row = &parser->row;
    switch (item->kind) {
    case FP_ITEM_PATH:
        row->path = item->text;
        return true;
    case FP_ITEM_LINE:
        row->path = tidy_path(parser->layout->inputs, item->text);
        return true;
    case FP_ITEM_LABELS:
        cut_labels(parser, item->text);
        return true;
    case FP_ITEM_CELLS:
        return cut_cells(parser, item->text, error);
    case FP_ITEM_JSON:
        return cut_json(parser, item->text, error);
    default:
        return cut_problem(row, item, error);
    }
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

static bool find_path(fp_parser *parser, fp_error *error) {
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
    fp_cell *cell = (fp_cell *)row->by_role[FP_ROLE_PATH];
    if (!cell && row->path.size && !inputs->path_column)
        return true; /* a reject's own path */
    if (!cell) {
        fp_error_set(error, FP_BAD_ROW, "no column is called %s",
                     inputs->path_column ? inputs->path_column
                                         : FP_PATH_COLUMNS
                         ": give --path-column or --path-template");
        return fp_columns_list(&row->cells, error);
    }
    if (cell->is_json && !fp_json_is_string(cell->value))
        return fp_fail(error, FP_BAD_ROW, "%.*s is %.*s, not a path in quotes", FP_SHOW(cell->name),
                       FP_SHOW(cell->value));
    fp_text path = fp_cell_text(cell, &parser->memory);
    if (row->path.size && !inputs->path_column &&
        !fp_text_equal(fp_text_trim(path), fp_text_trim(row->path)))
        return true; /* a reject's, which a template or another column gave */
    cell->used = true;
    if (!row->path.size || inputs->path_column)
        row->path = cell->is_json || fp_row_is_ours(row) ? path : tidy_path(inputs, path);
    return true;
}

static bool check_path(const fp_inputs *inputs, fp_row *row, fp_error *error) {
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

static bool read_clips(fp_parser *parser, fp_error *error) {
    fp_cell *cell = (fp_cell *)parser->row.by_role[FP_ROLE_CLIPS];
    if (!cell || parser->layout->inputs->rows == FP_ROWS_ARE_RECORDS)
        return true;
    cell->used = true;
    parser->row.clips = &parser->clips;
    fp_text text = fp_cell_text(cell, &parser->memory);
    return fp_is_gap(text) ||
           fp_clips_parse(text, parser->layout->inputs->clip_unit, &parser->clips, error) ||
           fp_fail_in(error, "%.*s", FP_SHOW(cell->name));
}

/* In a manifest that serves as a catalog, the old sampler's fields give way to the new one's. */
static void drop_old_sample(fp_parser *parser) {
    fp_row *row = &parser->row;
    for (size_t i = 0; i < row->cells.count; i++)
        row->cells.at[i].used |= row->cells.at[i].role >= FP_ROLE_CLIP_NUMBER &&
                                 row->cells.at[i].role <= FP_ROLE_SAMPLED;
    const fp_cell *number = row->by_role[FP_ROLE_CLIP_NUMBER];
    if (number && parser->clips.count == 2 &&
        fp_parse_int(fp_cell_text(number, &parser->memory), &row->first_clip_number))
        row->first_clip_number = FP_MAX(row->first_clip_number, 0);
}

static bool check_table_row(const fp_inputs *inputs, const fp_row *row, fp_error *error) {
    const fp_cells *cells = &row->cells;
    /* No video is opened for a catalog's row, so nothing else would expose a spreadsheet's sums. */
    if (inputs->rows != FP_ROWS_NAME_VIDEOS && row->path.size < 16 &&
        fp_text_find_word("total|totals|total:|sum|grand total", '|', row->path) >= 0)
        return fp_fail(error, FP_BAD_ROW, "a row of totals, not a video; write ./%.*s if it is one",
                       FP_SHOW(row->path));
    for (size_t i = 0; i < cells->count; i++)
        if (!cells->at[i].is_json && cells->at[i].role != FP_ROLE_PATH &&
            !fp_is_utf8(cells->at[i].value))
            return fp_fail(error, FP_BAD_ROW, "%.*s is not UTF-8: save the file as UTF-8",
                           FP_SHOW(cells->at[i].name));
    return true;
}

bool fp_parse_item(fp_parser *parser, const fp_item *item, fp_error *error) {
    const fp_inputs *inputs = parser->layout->inputs;
    fp_row *row = &parser->row;
    *row = (fp_row){
        .path = {"", 0}, .cells = {row->cells.at, 0, row->cells.capacity}, .clips = &inputs->clips};
    parser->original.size = parser->clips.count = parser->memory.size = 0;
    fp_buffer_room(&parser->memory, 3 * item->text.size + 64);

    if (!cut(parser, item, error))
        return false;
    bool has_columns = row->cells.count || !row->path.size;
    if (has_columns && (!fp_columns_assign(inputs, row, error) || !find_path(parser, error)))
        return false;
    if (!check_path(inputs, row, error) ||
        (item->kind == FP_ITEM_CELLS && !check_table_row(inputs, row, error)) ||
        !read_clips(parser, error))
        return false;
    /* A duration may be the user's own, such as PT14S, and nothing depends on it. */
    unsigned vital =
        inputs->rows == FP_ROWS_HOLD_FACTS ? FP_ALL_FACTS & ~(1U << FP_DURATION) : 1U << FP_FRAMES;
    if (inputs->rows != FP_ROWS_NAME_VIDEOS &&
        !fp_row_read_facts(row, vital, &parser->memory, error))
        return false;
    if (inputs->rows == FP_ROWS_HOLD_FACTS && row->by_role[FP_ROLE_SAMPLER])
        drop_old_sample(parser);
    if (inputs->rows != FP_ROWS_ARE_RECORDS)
        fp_columns_prefix(&row->cells);
    return true;
}

void fp_put_original_row(fp_parser *parser, const fp_item *item, fp_buffer *out) {
    const fp_cells *cells = &parser->row.cells;
    if (parser->original.size) {
        fp_put_json_compact(out, parser->original);
    } else if (item->kind == FP_ITEM_CELLS || item->kind == FP_ITEM_LABELS) {
        for (size_t i = 0; i < cells->count; i++) {
            fp_put_char(out, i ? ',' : '{');
            fp_put_json_string(out, cells->at[i].name);
            fp_put_char(out, ':');
            (cells->at[i].is_json ? fp_put_json_compact : fp_put_json_string)(out,
                                                                              cells->at[i].value);
        }
        fp_put_string(out, cells->count ? "}" : "{}");
    } else {
        fp_text text = item->text, skipped;
        for (int i = 0; item->kind == FP_ITEM_PROBLEM && i < 2; i++)
            fp_text_split(&text, '\0', &skipped);
        fp_put_json_string(out, text);
    }
}

void fp_parser_free(fp_parser *parser) {
    free(parser->row.cells.at);
    free(parser->clips.at);
    fp_buffer_free(&parser->memory);
    fp_buffer_free(&parser->built_path);
    fp_buffer_free(&parser->scratch);
}
