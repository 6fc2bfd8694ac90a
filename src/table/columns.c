#include "table/columns.h"

#include <inttypes.h>

#include "lib/util/number.h"

bool fp_is_path_column(fp_text name) {
    fp_text rest = fp_text_of(FP_PATH_COLUMNS);
    for (fp_text each; fp_text_split(&rest, ',', &each);)
        if (fp_text_alike(fp_text_trim(each), name))
            return true;
    return false;
}

/* The slot that holds the name, or the empty one where it would go. */
static size_t slot_of(const fp_names *names, fp_text name) {
    size_t slot = name.size * 31 + (size_t)fp_lower_case(name.data[0]) * 7 +
                  (size_t)fp_lower_case(name.data[name.size - 1]);
    for (;; slot++) {
        fp_text held = names->slots[slot %= FP_COUNT(names->slots)].text;
        if (!held.size || fp_text_equal(held, name) || fp_text_alike(held, name))
            return slot;
    }
}

static void add(fp_names *names, fp_text text, fp_field_id field, bool reserved) {
    fp_name *slot = &names->slots[slot_of(names, text)];
    if (!slot->text.size)
        *slot = (fp_name){.text = text, .field = field};
    slot->reserved |= reserved;
}

void fp_names_start(fp_names *names) {
    fp_field_set unreserved = FP_SCORED_FIELDS | fp_field_bit(FP_CLIP_BOX);
    for (fp_field_id field = FP_PATH; field < FP_FIRST_OPTIONAL; field++)
        if (field != FP_SAMPLERS_OWN)
            add(names, fp_fields[field].name, field, !fp_field_is_in(unreserved, field));
    add(names, fp_text_of("clip_indices"), FP_CLIPS, false);
    fp_text rest = fp_text_of(FP_PATH_COLUMNS);
    for (fp_text name; fp_text_split(&rest, ',', &name);)
        add(names, fp_text_trim(name), FP_PATH, false);
}

void fp_names_reserve(fp_names *names, fp_text name, fp_field_id field) {
    add(names, name, field, true);
}

void fp_names_classify(const fp_names *names, fp_cell *cell) {
    const fp_name *found = cell->name.size ? &names->slots[slot_of(names, cell->name)] : NULL;
    cell->field = found && found->text.size ? found->field : FP_NO_FIELD;
    cell->reserved = found && found->reserved;
}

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

static bool fail_on_duplicate(const fp_row *row, fp_field_id field, const fp_cell *duplicate,
                              fp_error *error) {
    const char *advice = field == FP_PATH    ? "give --path-column"
                         : field == FP_CLIPS ? "give --clips-column"
                                             : "remove one";
    fp_error_set(error, FP_BAD_ROW, "the columns '%.*s' and '%.*s' mean the same: %s",
                 FP_SHOW(row->by_field[field]->name), FP_SHOW(duplicate->name), advice);
    return fp_columns_list(&row->cells, error);
}

static bool options_give_clips(const fp_inputs *inputs) {
    return inputs->clips.count || inputs->scenes || inputs->start_column;
}

static bool check_named(const fp_cells *cells, const char *name, const char *option,
                        fp_error *error) {
    if (!name || fp_columns_find(cells, fp_text_of(name)))
        return true;
    fp_error_set(error, FP_BAD_ROW, "no column is called '%s' (%s)", name, option);
    return fp_columns_list(cells, error);
}

/* Whether a second column for `field` leaves it unclear which one to use. */
static bool duplicate_matters(const fp_inputs *inputs, const fp_row *row, fp_field_id field,
                              const fp_cell *duplicate) {
    /* In framepick's own rows, the fields come first and the user's columns follow. */
    bool is_decided = fp_row_is_ours(row) && row->by_field[field]->reserved && !duplicate->reserved;
    if (field == FP_PATH)
        return !is_decided && !row->has_own_path && !inputs->path_column && !inputs->path_template;
    if (field == FP_CLIPS)
        return !is_decided && !inputs->clips_column && !options_give_clips(inputs);
    return inputs->rows != FP_ROWS_NAME_VIDEOS &&
           (fp_field_is_in(FP_ALL_FACTS, field) || field == FP_INDICES);
}

bool fp_columns_assign(const fp_inputs *inputs, fp_row *row, fp_error *error) {
    const fp_cells *cells = &row->cells;
    bool has_duplicates = false;
    for (size_t i = cells->count; i--;) {
        fp_field_id field = cells->at[i].field;
        if (field != FP_NO_FIELD) {
            has_duplicates |= row->by_field[field] && field != FP_SAMPLERS_OWN;
            row->by_field[field] = &cells->at[i];
        }
    }
    for (size_t i = 0; has_duplicates && i < cells->count; i++) {
        const fp_cell *cell = &cells->at[i];
        if (cell->field != FP_NO_FIELD && cell != row->by_field[cell->field] &&
            duplicate_matters(inputs, row, cell->field, cell))
            return fail_on_duplicate(row, cell->field, cell, error);
    }

    if (options_give_clips(inputs))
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

/* Whether another cell that is copied to the output has the name that `cell` would now get. */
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

enum { WIDEST = 64 };

/* Parses d, or a format with a width such as 06d. */
static bool parse_int_format(fp_text format, int64_t *width) {
    if (!format.size || format.data[format.size - 1] != 'd')
        return false;
    fp_text digits = {format.data, format.size - 1};
    if (!digits.size)
        return true;
    return digits.data[0] == '0' && fp_parse_int(digits, width) && *width <= WIDEST;
}

static bool put_field(fp_text field, fp_template_lookup *lookup, void *context, fp_buffer *out,
                      fp_error *error) {
    fp_text format = field, name, value;
    fp_text_split(&format, ':', &name);
    int64_t width = 0, number;
    if (format.data && !parse_int_format(format, &width))
        return fp_fatal(error, "{%.*s}: the only formats are d and one such as 06d",
                        FP_SHOW(field));
    if (!name.size)
        return fp_fatal(error, "a pair of braces names no column");
    if (!lookup(context, name, &value, error))
        return false;
    if (!format.data)
        fp_put_text(out, value);
    else if (fp_parse_int(value, &number))
        fp_put_format(out, "%0*" PRId64, (int)width, number);
    else
        return fp_fail(error, FP_BAD_ROW, "%.*s is '%.*s', not a whole number", FP_SHOW(name),
                       FP_SHOW(value));
    return true;
}

bool fp_template_expand(const char *template, fp_template_lookup *lookup, void *context,
                        fp_buffer *out, fp_error *error) {
    for (const char *at = template, *brace; *at;) {
        if (!(brace = strpbrk(at, "{}"))) {
            fp_put_string(out, at);
            break;
        }
        bool doubled = brace[1] == brace[0];
        fp_put_text(out, fp_text_between(at, brace + doubled));
        if (doubled) {
            at = brace + 2;
            continue;
        }
        const char *close = *brace == '{' ? strchr(brace, '}') : NULL;
        if (!close)
            return fp_fatal(error, "a brace has no partner; write {{ or }} for the character");
        if (!put_field(fp_text_between(brace + 1, close), lookup, context, out, error))
            return false;
        at = close + 1;
    }
    return true;
}

static bool look_up_zero(void *context, fp_text name, fp_text *value, fp_error *error) {
    *value = fp_text_of("0");
    return true;
}

bool fp_template_check(const char *template, fp_error *error) {
    fp_buffer ignored = {0};
    bool ok = fp_template_expand(template, look_up_zero, NULL, &ignored, error);
    fp_buffer_free(&ignored);
    return ok;
}

static bool has_name(fp_text names, fp_text wanted) {
    for (fp_text name; fp_take_cell(&names, &name);)
        if (fp_text_alike(name, wanted))
            return true;
    return false;
}

static bool has_column(void *names, fp_text name, fp_text *value, fp_error *error) {
    *value = fp_text_of("0");
    return has_name(*(fp_text *)names, name) ||
           fp_fatal(error, "no column is called '%.*s' (--path-template)", FP_SHOW(name));
}

bool fp_names_give_paths(const fp_inputs *inputs, fp_text names, fp_error *error) {
    if (inputs->path_template) {
        fp_buffer ignored = {0};
        bool ok = fp_template_expand(inputs->path_template, has_column, &names, &ignored, error);
        fp_buffer_free(&ignored);
        return ok;
    }
    if (inputs->path_column)
        return has_name(names, fp_text_of(inputs->path_column)) ||
               fp_fatal(error, "no column is called '%s' (--path-column)", inputs->path_column);
    if (has_name(names, fp_text_of(FP_FILE_NAME)))
        return true;
    for (fp_text name; fp_take_cell(&names, &name);)
        if (fp_is_path_column(name))
            return true;
    return fp_fatal(error, "no column is called " FP_NO_PATH_COLUMN);
}

bool fp_check_path_columns(const fp_inputs *inputs, fp_text names, fp_error *error) {
    if (fp_names_give_paths(inputs, names, error))
        return true;
    error->cause = FP_FATAL;
    fp_error_append(error, "; the columns are:");
    for (fp_text name; fp_take_cell(&names, &name);)
        fp_error_append(error, " %.*s%s", FP_SHOW(name), names.size ? "," : "");
    return false;
}
