#include "table/json_row.h"

#include "lib/util/limits.h"
#include "table/cell.h"
#include "table/columns.h"
#include "table/lines.h"
#include "table/parser.h"
#include "text/json.h"

bool fp_starts_with_object(fp_stream *stream, size_t *from, fp_text *line) {
    char marks[2];
    fp_first_marks(stream, marks);
    if (marks[0] != '{' || (marks[1] != '"' && marks[1] != '}'))
        return false;
    *from = 0;
    return fp_look_ahead(stream, from, line) && !memchr(line->data, '\0', line->size);
}

bool fp_split_object(fp_parser *parser, fp_text object, fp_error *error) {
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
    for (int i = FP_FIRST_REJECT; cause && fp_json_is_string(cause->value) && i < FP_CAUSE_COUNT;
         i++)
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
        return fp_split_object(parser, parser->original, error);
    return row->path.size ||
           fp_fail(error, FP_BAD_ROW,
                   "this row could not be read the first time: mend it in its own file");
}

bool fp_split_json(fp_parser *parser, const fp_item *item, fp_error *error) {
    fp_text text = item->text, value;
    fp_json json = fp_json_of(text);
    if (fp_json_is_string(text) && fp_json_value(&json, &value) && fp_json_finish(&json, error)) {
        parser->row.path =
            fp_cell_text(&(fp_cell){.value = value, .is_json = true}, &parser->memory);
        parser->original = value;
        return true;
    }
    if (!fp_split_object(parser, text, error))
        return false;
    parser->original = text;
    return !is_reject(&parser->row.cells) || unwrap_reject(parser, error);
}
