#include "table/parse.h"

#include <limits.h>
#include <stdlib.h>

#include "lib/util/limits.h"
#include "table/cell.h"
#include "table/clips.h"
#include "table/columns.h"
#include "table/guard.h"
#include "table/json_row.h"
#include "table/row_path.h"
#include "table/row_scores.h"
#include "table/template.h"
#include "text/json.h"
#include "text/print.h"

static bool split(fp_parser *parser, const fp_item *item, fp_error *error) {
    fp_row *row = &parser->row;
    if (item->kind == FP_ITEM_PATH) {
        row->path = item->text;
        return true;
    }
    if (item->kind == FP_ITEM_PROBLEM) {
        row->path = fp_text_of(item->text.data);
        return fp_fail(error, item->cause, "%s", item->text.data + row->path.size + 1);
    }
    if (item->kind == FP_ITEM_ROW_AND_PATH) {
        row->path = item->text;
        row->has_own_path = true;
        fp_text_split(&row->path, '\0', &parser->original);
        if (!fp_split_object(parser, parser->original, error))
            return false;
        for (size_t i = 0; i < row->cells.count; i++)
            row->cells.at[i].is_float32 = item->float32_columns & fp_column_bit(i);
        return true;
    }
    return parser->layout->format->split(parser, item, error);
}

/* Both columns also pass through: a clip in seconds is no longer that once it is in frames. */
static bool read_start_and_end(fp_parser *parser, fp_error *error) {
    const fp_inputs *inputs = parser->layout->inputs;
    const fp_cells *cells = &parser->row.cells;
    const fp_cell *ends[] = {fp_columns_find(cells, fp_text_of(inputs->start_column)),
                             fp_columns_find(cells, fp_text_of(inputs->end_column))};
    parser->row.clips = &parser->clips;
    return fp_clip_of_cells(ends, inputs->clip_unit, &parser->memory, &parser->clips, error);
}

/* No picture depends on them, so those that make no sense count as none. */
static void read_records_clips(fp_parser *parser, const fp_cell *cell) {
    fp_error ignored;
    fp_text text = fp_cell_text(cell, &parser->memory);
    if (cell->reserved && fp_clips_parse(text, FP_CLIPS_IN_FRAMES, &parser->clips, &ignored))
        parser->row.clips = &parser->clips;
}

static bool read_clips(fp_parser *parser, fp_error *error) {
    if (parser->layout->inputs->start_column && parser->row.cells.count)
        return read_start_and_end(parser, error);
    fp_cell *cell = (fp_cell *)parser->row.by_field[FP_CLIPS];
    if (!cell)
        return true;
    if (parser->layout->inputs->rows == FP_ROWS_ARE_RECORDS) {
        read_records_clips(parser, cell);
        return true;
    }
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
    fp_field_set dropped = FP_SAMPLED_FIELDS | fp_field_bit(FP_CLIP_NUMBER);
    for (size_t i = 0; i < row->cells.count; i++)
        row->cells.at[i].used |= fp_field_is_in(dropped, row->cells.at[i].field);
    const fp_cell *number = row->by_field[FP_CLIP_NUMBER];
    if (number && parser->clips.count == 2 &&
        fp_parse_int(fp_cell_text(number, &parser->memory), &row->first_clip_number))
        row->first_clip_number = FP_MAX(row->first_clip_number, 0);
}

static bool check_table_row(const fp_inputs *inputs, const fp_row *row, fp_text text,
                            fp_error *error) {
    const fp_cells *cells = &row->cells;
    /* No video is opened for a catalog's row, so nothing else would expose a spreadsheet's sums. */
    if (inputs->rows != FP_ROWS_NAME_VIDEOS && row->path.size < 16 &&
        fp_text_find_word("total|totals|total:|sum|grand total", '|', row->path) >= 0)
        return fp_fail(error, FP_BAD_ROW, "a row of totals, not a video; write ./%.*s if it is one",
                       FP_SHOW(row->path));
    if (fp_is_utf8(text))
        return true;
    for (size_t i = 0; i < cells->count; i++)
        if (!cells->at[i].is_json && cells->at[i].field != FP_PATH &&
            !fp_is_utf8(cells->at[i].value))
            return fp_fail(error, FP_BAD_ROW, "%.*s is not UTF-8: save the file as UTF-8",
                           FP_SHOW(cells->at[i].name));
    return true;
}

static bool read_facts(fp_parser *parser, fp_error *error) {
    fp_rows_kind rows = parser->layout->inputs->rows;
    if (rows == FP_ROWS_NAME_VIDEOS)
        return true;
    /* A duration may be the user's own, such as PT14S, and nothing depends on it. */
    fp_field_set vital = rows == FP_ROWS_HOLD_FACTS ? FP_ALL_FACTS & ~fp_field_bit(FP_DURATION)
                                                    : fp_field_bit(FP_FRAMES);
    return fp_row_read_facts(&parser->row, vital, &parser->memory, error);
}

static void start_row(fp_parser *parser, const fp_item *item) {
    fp_row *row = &parser->row;
    row->path = fp_text_of("");
    row->has_own_path = false;
    row->cells.count = 0;
    memset(row->by_field, 0, sizeof row->by_field);
    row->clips = &parser->layout->inputs->clips;
    row->facts.known = row->scores.known = 0;
    row->first_clip_number = 0;
    parser->original.size = parser->clips.count = parser->memory.size = 0;
    fp_buffer_room(&parser->memory, 5 * item->text.size + 64);
}

bool fp_parse_item(fp_parser *parser, const fp_item *item, fp_error *error) {
    const fp_inputs *inputs = parser->layout->inputs;
    fp_row *row = &parser->row;
    start_row(parser, item);
    if (!split(parser, item, error))
        return false;
    bool has_columns = row->cells.count || !row->path.size;
    if (has_columns && !fp_columns_assign(inputs, row, error))
        return false;
    if (has_columns && !row->has_own_path && !fp_find_path(parser, error))
        return false;
    if (!fp_check_path(inputs, row, error))
        return false;
    fp_hide_secrets_of_path(parser);
    bool is_text_row = item->kind == FP_ITEM_CELLS && !parser->layout->format->is_binary;
    if (is_text_row && !check_table_row(inputs, row, item->text, error))
        return false;
    if (!read_clips(parser, error) || !read_facts(parser, error))
        return false;
    fp_row_read_scores(parser);

    if (inputs->rows == FP_ROWS_HOLD_FACTS && row->by_field[FP_SAMPLER])
        drop_old_sample(parser);
    if (inputs->rows != FP_ROWS_ARE_RECORDS)
        fp_columns_prefix(&row->cells);
    return true;
}

void fp_parser_free(fp_parser *parser) {
    free(parser->row.cells.at);
    fp_scores_free(&parser->row.scores);
    free(parser->clips.at);
    free(parser->keys.at);
    free(parser->replaced_clips.at);
    fp_buffer_free(&parser->memory);
    fp_buffer_free(&parser->built_path);
    fp_buffer_free(&parser->public_path);
    fp_buffer_free(&parser->scratch);
}
