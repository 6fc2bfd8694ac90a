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

/* The end of the value at `at`, if that is an ASCII string without escapes, or a number without a
 * sign or an exponent. Else NULL, and the value is left to the full JSON reader. */
static const char *skip_simple_value(const char *at, const char *end) {
    if (*at == '"') {
        at = fp_json_skip_plain(at + 1, end);
        return at < end && *at == '"' ? at + 1 : NULL;
    }
    if (!fp_is_digit(*at))
        return NULL;
    bool is_zero = *at++ == '0';
    while (!is_zero && at < end && fp_is_digit(*at))
        at++;
    if (at + 1 < end && *at == '.' && fp_is_digit(at[1]))
        for (at += 2; at < end && fp_is_digit(*at);)
            at++;
    return at < end && (*at == ',' || *at == '}') ? at : NULL;
}

static bool starts_with_key(const char *at, const fp_cached_key *key) {
    size_t size = key->size;
    if (size >= 8 && size <= 16) /* two comparisons of a fixed size need no call */
        return !memcmp(at, key->text, 8) && !memcmp(at + size - 8, key->text + size - 8, 8);
    return size && !memcmp(at, key->text, size);
}

/* Reads the next member if its key is spelled exactly as the cached one. */
static bool read_cached_member(fp_json *json, const fp_cached_key *key, fp_cell *cell) {
    const char *start = json->at, *end = json->end;
    if (end - start <= key->size || !starts_with_key(start, key))
        return false;
    const char *value = start + key->size, *value_end = skip_simple_value(value, end);
    json->begun = true;
    json->at = value_end ? value_end : value;
    cell->name = (fp_text){start + key->name_start, key->name_size};
    cell->field = key->field;
    cell->reserved = key->reserved;
    if (value_end) {
        cell->value = fp_text_between(value, value_end);
        return true;
    }
    bool ok = fp_json_value(json, &cell->value);
    cell->loose = json->loose;
    return ok;
}

/* Reads the next member, whatever its key, and caches the key for the next row. */
static bool read_member(fp_parser *parser, fp_json *json, fp_cached_key *cached, fp_cell *cell) {
    const char *start = json->at;
    fp_text key;
    if (!fp_json_member(json, &key, &cell->value))
        return false;
    cell->name =
        json->key_escaped ? fp_json_string_text(key, &parser->memory) : fp_json_inside(key);
    cell->loose = json->loose;
    fp_names_classify(&parser->layout->names, cell);

    size_t size = (size_t)(cell->value.data - start);
    if (json->key_escaped || size > sizeof cached->text)
        return true;
    memcpy(cached->text, start, size);
    cached->size = (uint8_t)size;
    cached->name_start = (uint8_t)(cell->name.data - start);
    cached->name_size = (uint8_t)cell->name.size;
    cached->reserved = cell->reserved;
    cached->field = cell->field;
    return true;
}

bool fp_split_object(fp_parser *parser, fp_text object, fp_error *error) {
    fp_cells *cells = &parser->row.cells;
    fp_json json = fp_json_of(object);
    if (!fp_json_enter(&json, '{'))
        return fp_json_finish(&json, error);
    for (size_t position = 0;; position++) {
        if (position == parser->keys.count)
            FP_APPEND(&parser->keys);
        fp_cached_key *key = &parser->keys.at[position];
        cells->at = fp_reserve(cells->at, &cells->capacity, cells->count + 1, sizeof *cells->at);
        fp_cell *cell = &cells->at[cells->count];
        *cell = (fp_cell){.is_json = true};
        if (!read_cached_member(&json, key, cell) && !read_member(parser, &json, key, cell))
            return fp_json_finish(&json, error);
        if (cells->count == FP_MAX_COLUMNS)
            return fp_fail(error, FP_BAD_ROW, "the row is past the limit of %d columns",
                           FP_MAX_COLUMNS);
        cells->count++;
    }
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
        parser->row.path = fp_json_string_text(value, &parser->memory);
        parser->original = value;
        return true;
    }
    if (!fp_split_object(parser, text, error))
        return false;
    parser->original = text;
    return !is_reject(&parser->row.cells) || unwrap_reject(parser, error);
}
