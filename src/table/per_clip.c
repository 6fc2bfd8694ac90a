#include "table/per_clip.h"

#include <inttypes.h>

#include "lib/sampler/plan.h"
#include "table/columns.h"
#include "text/json.h"

/* Python's lists, as pandas writes them to a CSV: ['a cat', "it's a dog", None] -----------------
 */

/* Reads `count` hexadecimal digits. Returns -1 if there are not as many. */
static int64_t read_hex(fp_text text, size_t count) {
    int64_t value = 0;
    for (size_t i = 0; i < count; i++) {
        int digit = i < text.size ? fp_hex_value(text.data[i]) : -1;
        if (digit < 0)
            return -1;
        value = value * 16 + digit;
    }
    return value;
}

static void put_code_point(fp_buffer *out, int64_t code) {
    enum { PLANE = 0x10000, HIGH_SURROGATE = 0xd800, LOW_SURROGATE = 0xdc00, SURROGATES = 0x400 };
    if (code >= PLANE) {
        fp_put_format(out, "\\u%04" PRIx64, HIGH_SURROGATE + (code - PLANE) / SURROGATES);
        code = LOW_SURROGATE + code % SURROGATES;
    }
    fp_put_format(out, "\\u%04" PRIx64, code);
}

/* `rest` follows a backslash, and is not empty. Returns what follows the escape. */
static fp_text put_escape(fp_buffer *out, fp_text rest) {
    enum { LAST_CODE_POINT = 0x10ffff };
    char kind = rest.data[0];
    rest = fp_text_after(rest, 1);
    size_t digits = kind == 'x' ? 2 : 8;
    int64_t code = kind == 'x' || kind == 'U' ? read_hex(rest, digits) : -1;
    if (code >= 0 && code <= LAST_CODE_POINT) {
        put_code_point(out, code);
        return fp_text_after(rest, digits);
    }
    if (kind != '\'')
        fp_put_char(out, '\\');
    fp_put_char(out, kind);
    return rest;
}

/* `rest` starts with a quote. Returns what follows the string. */
static fp_text put_quoted(fp_buffer *out, fp_text rest) {
    char quote = rest.data[0];
    fp_put_char(out, '"');
    for (rest = fp_text_after(rest, 1); rest.size;) {
        char next = rest.data[0];
        rest = fp_text_after(rest, 1);
        if (next == quote) {
            fp_put_char(out, '"');
            break;
        }
        if (next == '\\' && rest.size)
            rest = put_escape(out, rest);
        else if (next == '"')
            fp_put_string(out, "\\\"");
        else
            fp_put_char(out, next);
    }
    return rest;
}

static fp_text put_token(fp_buffer *out, fp_text rest) {
    static const char *const words[][2] = {{"None", "null"}, {"True", "true"}, {"False", "false"},
                                           {"nan", "null"},  {"(", "["},       {",)", "]"},
                                           {")", "]"}};
    if (rest.data[0] == '\'' || rest.data[0] == '"')
        return put_quoted(out, rest);
    for (size_t i = 0; i < FP_COUNT(words); i++) {
        if (!fp_text_starts(rest, words[i][0]))
            continue;
        fp_put_string(out, words[i][1]);
        return fp_text_after(rest, strlen(words[i][0]));
    }
    fp_put_char(out, rest.data[0]);
    return fp_text_after(rest, 1);
}

/* Respells Python's literals as JSON, and leaves JSON as it is. It checks nothing. */
static void put_as_json(fp_buffer *out, fp_text text) {
    while (text.size)
        text = put_token(out, text);
}

/* Reading a row's lists ------------------------------------------------------------------------ */

static bool split_entries(fp_clip_list *list, fp_text text, fp_error *error) {
    fp_json json = fp_json_of(text);
    fp_json_enter(&json, '[');
    for (fp_text entry; fp_json_element(&json, &entry);) {
        if (list->ends.count == FP_MAX_CLIPS)
            return fp_fail(error, FP_BAD_ROW, "past the limit of %d clips", FP_MAX_CLIPS);
        fp_put_json_compact(&list->json, entry);
        fp_ints_add(&list->ends, (int64_t)list->json.size);
    }
    return fp_json_finish(&json, error);
}

/* The cell must hold a list, which may be inside a string. */
static bool read_list(fp_clip_list *list, fp_buffer *scratch, fp_error *error) {
    const fp_cell *cell = list->cell;
    fp_text text = cell->value;
    if (!cell->is_json || fp_json_is_string(text)) {
        scratch->size = 0;
        put_as_json(scratch, fp_cell_text(cell, &list->json));
        text = fp_buffer_text(scratch);
    }
    list->json.size = 0;
    if (split_entries(list, text, error))
        return true;
    error->cause = FP_BAD_ROW;
    return fp_fail_in(error,
                      "%.*s is not a list as JSON or Python writes one (Parquet keeps lists whole)",
                      FP_SHOW(cell->name));
}

static void start_list(fp_clip_list *list, const fp_cell *cell, bool is_list) {
    list->cell = cell;
    list->is_list = is_list;
    list->json.size = list->ends.count = 0;
}

static void take_as_entry(fp_clip_list *list) {
    fp_value value = fp_cell_value(list->cell);
    fp_put_json_value(&list->json, &value);
    fp_ints_add(&list->ends, (int64_t)list->json.size);
}

/* Whether the row is a manifest's record that got its entry in place of a list. The entry may be a
 * list itself. */
static bool holds_single_entries(const fp_row *row) {
    const fp_cell *number = row->by_field[FP_CLIP_NUMBER];
    if (number && !fp_is_missing_value(number->value))
        return row->clips->count == 2;
    return row->by_field[FP_SAMPLER] && !row->clips->count;
}

static bool has_list_of(const fp_clip_lists *lists, const fp_cell *cell) {
    for (size_t i = 0; i < lists->count; i++)
        if (lists->at[i].cell == cell)
            return true;
    return false;
}

static bool has_value(const fp_cell *cell) {
    return cell->is_json ? !fp_text_is(cell->value, "null") && !fp_text_is(cell->value, "NaN")
                         : cell->value.size > 0;
}

static bool read_column(fp_clip_list *list, const fp_cell *cell, bool is_entry, fp_buffer *scratch,
                        fp_error *error) {
    start_list(list, cell, true);
    if (!is_entry && fp_cell_list(cell).data)
        return read_list(list, scratch, error);
    /* Text in parentheses may be Python's tuple, or a caption such as (laughs). */
    fp_error ignored;
    if (!is_entry && fp_text_starts(cell->value, "(") && read_list(list, scratch, &ignored))
        return true;
    start_list(list, cell, false);
    take_as_entry(list);
    return true;
}

bool fp_read_clip_lists(fp_clip_lists *lists, const fp_inputs *inputs, const fp_row *row,
                        fp_error *error) {
    for (size_t i = 0; i < inputs->per_clip.count; i++) {
        const fp_cell *cell = fp_columns_find(&row->cells, inputs->per_clip.at[i]);
        if (!cell || cell->used || !has_value(cell) || has_list_of(lists, cell))
            continue;
        fp_clip_list *list = &lists->at[lists->count++];
        if (!read_column(list, cell, holds_single_entries(row), &lists->scratch, error))
            return false;
    }
    return true;
}

/* Whether an option replaces clips that the row has, which its lists were made for. */
static bool replaces_own_clips(const fp_inputs *inputs, const fp_row *row) {
    if (!inputs->clips.count && !inputs->scenes)
        return false;
    for (size_t i = 0; i < row->cells.count; i++)
        if (row->cells.at[i].field == FP_CLIPS && has_value(&row->cells.at[i]))
            return true;
    return false;
}

static bool check_length(const fp_clip_list *list, const fp_row *row, fp_error *error) {
    size_t clips = row->clips->count / 2, entries = list->ends.count;
    if (entries == FP_MAX(clips, 1))
        return true;
    fp_error_set(error, FP_BAD_ROW, "--per-clip: %.*s ", FP_SHOW(list->cell->name));
    if (list->is_list)
        fp_error_append(error, "has %zu %s", entries, entries == 1 ? "entry" : "entries");
    else
        fp_error_append(error, "is not a list");
    fp_error_append(error, ", and the row has %zu clip%s", clips, clips == 1 ? "" : "s");
    return false;
}

bool fp_check_clip_lists(fp_clip_lists *lists, const fp_inputs *inputs, const fp_row *row,
                         fp_error *error) {
    if (lists->count && replaces_own_clips(inputs, row))
        return fp_fail(error, FP_BAD_ROW,
                       "--per-clip: %.*s belongs to the row's own clips, which %s replaces",
                       FP_SHOW(lists->at->cell->name), inputs->scenes ? "--scenes" : "--clips");
    for (size_t i = 0; i < lists->count; i++)
        if (!check_length(&lists->at[i], row, error))
            return false;
    lists->fit_clips = true;
    return true;
}

const fp_cell *fp_find_unfollowed_list(fp_clip_lists *lists, const fp_row *row) {
    fp_clip_list list = {0};
    const fp_cell *found = NULL;
    for (size_t i = 0; !found && i < row->cells.count; i++) {
        const fp_cell *cell = &row->cells.at[i];
        if (cell->used || cell->field != FP_NO_FIELD || has_list_of(lists, cell))
            continue;
        fp_error ignored;
        start_list(&list, cell, fp_cell_list(cell).data);
        bool is_list = list.is_list && read_list(&list, &lists->scratch, &ignored);
        if (is_list && list.ends.count && list.ends.count == row->clips->count / 2)
            found = cell;
    }
    fp_buffer_free(&list.json);
    fp_ints_free(&list.ends);
    return found;
}

/* A record's entries --------------------------------------------------------------------------- */

fp_cell fp_clip_entry(const fp_clip_list *list, size_t number) {
    const char *start = list->json.data + (number ? list->ends.at[number - 1] : 0);
    return (fp_cell){.name = list->cell->name,
                     .value = fp_text_between(start, list->json.data + list->ends.at[number]),
                     .field = FP_NO_FIELD,
                     .is_json = true,
                     .is_float32 = list->cell->is_float32};
}

static bool take_entries(const fp_clip_list *list, fp_entry_choice choice, fp_buffer *out,
                         fp_error *error) {
    out->size = 0;
    for (size_t i = 0; i < choice.count; i++) {
        if (!choice.is_single)
            fp_put_char(out, i ? ',' : '[');
        fp_put_text(out, fp_clip_entry(list, (size_t)choice.origins[i]).value);
        if (out->size > FP_MAX_OUTPUT_BYTES)
            return fp_fail_on_output_size(error);
    }
    if (!choice.is_single)
        fp_put_char(out, ']');
    return true;
}

bool fp_record_add_entries(fp_record *record, const fp_cells *cells, fp_clip_lists *lists,
                           fp_entry_choice choice, fp_error *error) {
    size_t first_member = record->count;
    fp_record_add_cells(record, cells);
    for (size_t i = 0; i < lists->count; i++) {
        size_t member = first_member;
        for (const fp_cell *cell = cells->at; cell != lists->at[i].cell; cell++)
            member += !cell->used;
        if (!take_entries(&lists->at[i], choice, &lists->taken[i], error))
            return false;
        record->at[member].value =
            (fp_value){.type = FP_TYPE_JSON, .text = fp_buffer_text(&lists->taken[i])};
    }
    return true;
}

void fp_clip_lists_free(fp_clip_lists *lists) {
    for (size_t i = 0; i < FP_COUNT(lists->at); i++) {
        fp_buffer_free(&lists->at[i].json);
        fp_ints_free(&lists->at[i].ends);
        fp_buffer_free(&lists->taken[i]);
    }
    fp_buffer_free(&lists->scratch);
}
