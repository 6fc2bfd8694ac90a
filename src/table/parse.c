/* Parses an item in steps: its cells, then its path, its clips, its facts and its scores. */
#include "table/parser.h"

#include <limits.h>
#include <stdlib.h>

#include "lib/remote/url.h"
#include "lib/util/limits.h"
#include "lib/util/text.h"
#include "table/clips.h"
#include "table/columns.h"
#include "table/row.h"
#include "table/row_scores.h"
#include "text/json.h"
#include "text/numbers.h"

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

fp_text fp_tidy_path(const fp_inputs *inputs, fp_text path) {
    fp_text tidy = fp_text_trim(path);
    if (tidy.size > 2 && tidy.data[0] == '"' && tidy.data[tidy.size - 1] == '"')
        tidy = fp_json_inside(tidy);
    return tidy.size == path.size || fp_input_exists(inputs, path) ? path : tidy;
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

static bool cell_matches_path(const fp_cell *cell, fp_text value, fp_text path) {
    value = fp_text_trim(value);
    path = fp_text_trim(path);
    bool is_file_name = cell->field != FP_PATH;
    if (is_file_name && path.size > value.size && path.data[path.size - value.size - 1] == '/')
        path = fp_text_after(path, path.size - value.size);
    return fp_text_equal(value, path);
}

static void resolve_beside_url(fp_parser *parser, fp_text table) {
    if (fp_scheme_of(table) != FP_S3)
        table.size = strcspn(table.data, "?#");
    fp_buffer_set(&parser->scratch, (fp_text){table.data, table.size - fp_path_name(table).size});
    fp_inputs folder = {.root = fp_buffer_string(&parser->scratch),
                        .remote = parser->layout->inputs->remote};
    fp_inputs_resolve(&folder, parser->row.path, &parser->built_path);
    parser->row.path = fp_buffer_text(&parser->built_path);
}

/* Makes a path from the file_name column relative to the table's folder. A pipe, such as
 * /dev/fd/63, has no folder. */
static void resolve_beside_table(fp_parser *parser) {
    const fp_inputs *inputs = parser->layout->inputs;
    fp_row *row = &parser->row;
    fp_text table = fp_text_of(inputs->list);
    bool has_folder = !parser->layout->is_pipe && !fp_text_starts(table, "/dev/std");
    if (inputs->root || !has_folder || !row->path.size || fp_text_starts(row->path, "/"))
        return;
    if (fp_is_remote_path(inputs->remote, row->path))
        return;
    if (fp_is_remote_path(inputs->remote, table)) {
        resolve_beside_url(parser, table);
        return;
    }
    fp_buffer_set(&parser->built_path,
                  (fp_text){table.data, table.size - fp_path_name(table).size});
    fp_put_text(&parser->built_path, row->path);
    row->path = fp_buffer_text(&parser->built_path);
}

/* Sets the path of a row that has columns, from its path column or from the template. */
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
    fp_cell *cell = (fp_cell *)row->by_field[FP_PATH];
    if (!cell && row->path.size && !inputs->path_column)
        return true; /* a line of a rejects file, which has its own path */
    if (!cell) {
        fp_error_set(error, FP_BAD_ROW, "no column is called %s",
                     inputs->path_column ? inputs->path_column : FP_NO_PATH_COLUMN);
        return fp_columns_list(&row->cells, error);
    }
    bool is_reject = row->path.size && !inputs->path_column;
    fp_text path = fp_cell_text(cell, &parser->memory);
    if (is_reject) {
        /* The reject's path may have come from a template or from another column. */
        cell->used = cell_matches_path(cell, path, row->path);
        return true;
    }
    if (cell->is_json && !fp_json_is_string(cell->value))
        return fp_fail(error, FP_BAD_ROW, "%.*s is %.*s, not a path in quotes", FP_SHOW(cell->name),
                       FP_SHOW(cell->value));
    cell->used = true;
    row->path = cell->is_json || fp_row_is_ours(row) ? path : fp_tidy_path(inputs, path);
    if (cell->field != FP_PATH && !inputs->path_column)
        resolve_beside_table(parser);
    return true;
}

static bool check_path(const fp_inputs *inputs, fp_row *row, fp_error *error) {
    if (row->path.size >= PATH_MAX) {
        row->path.size = 256; /* enough for the message */
        return fp_fail(error, FP_BAD_ROW, "the path is past the limit of %d bytes", PATH_MAX - 1);
    }
    if (!row->path.size)
        return fp_fail(error, FP_BAD_ROW, "the path is empty");
    if (memchr(row->path.data, '\0', row->path.size))
        return fp_fail(error, FP_BAD_ROW, "the path holds a NUL byte");
    return inputs->raw_names || fp_is_utf8(row->path) ||
           fp_fail(error, FP_BAD_NAME,
                   "the path is not UTF-8: rename the file, or give --raw-names");
}

/* Keeps the full path in `address`, and removes a URL's secrets from `path`, which is written
 * out. */
static void hide_secrets_of_path(fp_parser *parser) {
    fp_row *row = &parser->row;
    fp_buffer *shown = &parser->public_path;
    row->address = row->path;
    if (!fp_is_remote_path(parser->layout->inputs->remote, row->path))
        return;
    fp_buffer_set(shown, row->path);
    shown->size = fp_remove_secrets_of_url(shown->data, shown->size);
    row->path = fp_buffer_text(shown);
}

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

/* Both columns are also copied to the output, since times are lost once a clip is in frames. */
static bool read_start_and_end(fp_parser *parser, fp_error *error) {
    const fp_inputs *inputs = parser->layout->inputs;
    const fp_cells *cells = &parser->row.cells;
    const fp_cell *ends[] = {fp_columns_find(cells, fp_text_of(inputs->start_column)),
                             fp_columns_find(cells, fp_text_of(inputs->end_column))};
    parser->row.clips = &parser->clips;
    return fp_clip_of_cells(ends, inputs->clip_unit, &parser->memory, &parser->clips, error);
}

/* Reads the clips of a manifest's record. No picture depends on them, so invalid ones are
 * ignored. */
static void read_clips_of_record(fp_parser *parser, const fp_cell *cell) {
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
    if (parser->layout->inputs->rows == FP_ROWS_ARE_RECORDS &&
        !parser->layout->inputs->needs_clips) {
        read_clips_of_record(parser, cell);
        return true;
    }
    cell->used = true;
    parser->row.clips = &parser->clips;
    fp_text text = fp_cell_text(cell, &parser->memory);
    if (fp_is_missing_value(text))
        return true;
    if (!fp_clips_parse(text, parser->layout->inputs->clip_unit, &parser->clips, error))
        return fp_fail_in(error, "%.*s", FP_SHOW(cell->name));
    return true;
}

/* When a manifest is used as a catalog, the new sampler's fields replace the old sampler's. */
static void drop_sampled_fields(fp_parser *parser) {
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
    /* No video is opened for a catalog's row, so only this check catches a spreadsheet's totals. */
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
    /* An invalid duration, such as PT14S, may be the user's own column. Nothing depends on it. */
    fp_field_set required = rows == FP_ROWS_HOLD_FACTS ? FP_ALL_FACTS & ~fp_field_bit(FP_DURATION)
                                                       : fp_field_bit(FP_FRAMES);
    return fp_row_read_facts(&parser->row, required, &parser->memory, error);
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
    parser->lists.count = 0;
    parser->lists.fit_clips = false;
    fp_filtering_start(&parser->filtering, &parser->layout->filter, row, &parser->lists);
    parser->original.size = parser->clips.count = parser->memory.size = 0;
    /* Cells point into this memory, so reserve all that decoding and reformatting can need. */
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
    if (has_columns && !row->has_own_path && !find_path(parser, error))
        return false;
    if (!check_path(inputs, row, error))
        return false;
    hide_secrets_of_path(parser);
    bool is_text_row = item->kind == FP_ITEM_CELLS && !parser->layout->format->is_binary;
    if (is_text_row && !check_table_row(inputs, row, item->text, error))
        return false;
    if (!read_clips(parser, error) || !read_facts(parser, error))
        return false;
    fp_row_read_scores(parser);

    if (inputs->rows == FP_ROWS_HOLD_FACTS && row->by_field[FP_SAMPLER])
        drop_sampled_fields(parser);
    if (inputs->rows != FP_ROWS_ARE_RECORDS)
        fp_columns_prefix(&row->cells);
    return true;
}

void fp_parser_free(fp_parser *parser) {
    free(parser->row.cells.at);
    fp_scores_free(&parser->row.scores);
    fp_clip_lists_free(&parser->lists);
    fp_buffer_free(&parser->filtering.scratch);
    free(parser->clips.at);
    free(parser->keys.at);
    free(parser->replaced_clips.at);
    fp_buffer_free(&parser->memory);
    fp_buffer_free(&parser->built_path);
    fp_buffer_free(&parser->public_path);
    fp_buffer_free(&parser->scratch);
}
