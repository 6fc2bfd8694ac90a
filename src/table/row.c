#include "table/row.h"

#include "lib/util/limits.h"
#include "lib/util/number.h"
#include "text/json.h"
#include "text/numbers.h"

/* A reject keeps this much of an unreadable row, which is enough to recognise it. */
enum { MOST_ROW_BYTES_KEPT = 4096 };

fp_item fp_problem_item(fp_buffer *memory, fp_text path, int64_t line, const fp_error *problem,
                        fp_text row) {
    fp_buffer_set(memory, path);
    fp_put_char(memory, '\0');
    fp_put(memory, problem->message, strlen(problem->message) + 1);
    fp_put(memory, row.data, FP_MIN(row.size, MOST_ROW_BYTES_KEPT));
    return (fp_item){.text = fp_buffer_text(memory),
                     .line = line,
                     .kind = FP_ITEM_PROBLEM,
                     .cause = problem->cause};
}

bool fp_is_missing_value(fp_text text) {
    if (text.size && fp_is_digit(text.data[0]))
        return false;
    return fp_text_find_word("|null|nan|none|na|n/a|<na>|#n/a|-", '|', fp_text_trim(text)) >= 0;
}

bool fp_may_group_thousands(fp_text text) {
    return text.size >= 5 && text.size <= 7 && text.data[0] != '0' &&
           (text.data[text.size - 4] == '.' || text.data[text.size - 4] == ',');
}

bool fp_parse_loose_real(fp_text text, double *value) {
    char copy[64];
    fp_ratio ratio;
    const char *comma = memchr(text.data, ',', text.size);
    if (comma && text.size <= sizeof copy) {
        memcpy(copy, text.data, text.size);
        copy[comma - text.data] = '.';
        text.data = copy;
    }
    if (fp_parse_real(text, value))
        return true;
    if (!fp_parse_ratio(text, &ratio))
        return false;
    *value = fp_ratio_value(ratio);
    return true;
}

static bool read_number(const fp_cell *cell, fp_text text, double least, double most, bool whole,
                        double *value, fp_error *error) {
    bool typed = cell->is_json && !fp_json_is_string(cell->value);
    if (!typed) {
        text = fp_text_trim(text);
        if (whole && fp_may_group_thousands(text))
            return fp_fail(
                error, FP_BAD_ROW,
                "%.*s is '%.*s', which may have a thousands separator: write plain digits",
                FP_SHOW(cell->name), FP_SHOW(text));
    }
    bool is_number = fp_parse_repeated_real(text, value) || fp_parse_loose_real(text, value);
    bool is_in_range = is_number && *value >= least && *value <= most;
    if (is_in_range && (!whole || *value == (double)(int64_t)*value))
        return true;
    return fp_fail(error, FP_BAD_ROW,
                   "%.*s is '%.*s', not a %snumber from %.10g to the limit of %.10g",
                   FP_SHOW(cell->name), FP_SHOW(text), whole ? "whole " : "", least, most);
}

bool fp_cell_number(const fp_cell *cell, bool whole, double *value) {
    bool is_string = cell->is_json && fp_json_is_string(cell->value);
    fp_text text = is_string ? fp_json_inside(cell->value) : cell->value;
    fp_error ignored;
    return read_number(cell, text, -1e15, 1e15, whole, value, &ignored);
}

static bool read_fact(const fp_field *field, const fp_cell *cell, fp_text text, fp_value *value,
                      fp_error *error) {
    value->type = field->type;
    if (field->type == FP_TYPE_TEXT) {
        value->text = text;
        return true;
    }
    bool whole = field->type == FP_TYPE_INT;
    double number;
    if (!read_number(cell, text, field->least, field->most, whole, &number, error))
        return false;
    if (whole)
        value->number = (int64_t)number;
    else
        value->real = number;
    return true;
}

/* A shortcut for the usual fact: a few plain digits, within the field's range. */
static bool read_plain_int(const fp_field *field, fp_text text, fp_value *value) {
    enum { MOST_DIGITS = 9 };
    if (field->type != FP_TYPE_INT || !text.size || text.size > MOST_DIGITS)
        return false;
    int64_t number = 0;
    for (size_t i = 0; i < text.size; i++) {
        if (!fp_is_digit(text.data[i]))
            return false;
        number = number * 10 + (text.data[i] - '0');
    }
    if ((double)number < field->least || (double)number > field->most)
        return false;
    value->type = FP_TYPE_INT;
    value->number = number;
    return true;
}

bool fp_row_read_facts(fp_row *row, fp_field_set required, fp_buffer *memory, fp_error *error) {
    for (fp_field_id fact = FP_FIRST_FACT; fact <= FP_LAST_FACT; fact++) {
        fp_cell *cell = (fp_cell *)row->by_field[fact];
        if (!cell)
            continue;
        if (read_plain_int(&fp_fields[fact], cell->value, &row->facts.of[fact])) {
            cell->used = true;
            row->facts.known |= fp_field_bit(fact);
            continue;
        }
        fp_text text = fp_cell_text(cell, memory);
        bool is_text = fp_fields[fact].type == FP_TYPE_TEXT;
        bool is_string = !cell->is_json || fp_json_is_string(cell->value);
        bool is_missing = is_text && is_string ? !text.size : fp_is_missing_value(text);
        if (is_text && !is_string && !is_missing)
            continue; /* a number or list under a text's name is the user's own column */
        cell->used = true;
        if (is_missing && fact != FP_WARNINGS)
            continue;
        if (read_fact(&fp_fields[fact], cell, is_missing ? fp_text_of("") : text,
                      &row->facts.of[fact], error))
            row->facts.known |= fp_field_bit(fact);
        else if (fp_field_is_in(required, fact))
            return false;
        else
            cell->used = false;
    }
    return true;
}

fp_text fp_cell_list(const fp_cell *cell) {
    bool is_string = cell->is_json && fp_json_is_string(cell->value);
    fp_text text = fp_text_trim(is_string ? fp_json_inside(cell->value) : cell->value);
    if (text.size < 2 || text.data[0] != '[' || text.data[text.size - 1] != ']')
        return (fp_text){0};
    return fp_json_inside(text);
}

bool fp_cell_ints(const fp_cell *cell, fp_buffer *memory, fp_ints *values, fp_error *error) {
    fp_text text = fp_text_trim(fp_cell_text(cell, memory));
    if (text.size >= 2 && (text.data[0] == '[' || text.data[0] == '(') &&
        text.data[text.size - 1] == (text.data[0] == '[' ? ']' : ')'))
        text = fp_text_trim(fp_json_inside(text));
    values->count = 0;
    for (fp_text piece; text.size && fp_text_split(&text, ',', &piece);) {
        if (values->count == FP_MAX_INDICES)
            return fp_fail(error, FP_BAD_ROW, "%.*s is past the limit of %d values",
                           FP_SHOW(cell->name), FP_MAX_INDICES);
        if (!fp_parse_int(fp_text_trim(piece), fp_ints_extend(values, 1)))
            return fp_fail(error, FP_BAD_ROW, "%.*s holds '%.*s', not a whole number",
                           FP_SHOW(cell->name), FP_SHOW(piece));
    }
    return true;
}

/* Numbers, and names such as -aB3_xYz012, are harmless: they cannot call a function. */
static bool could_run_as_formula(fp_text text) {
    double number;
    if (!text.size || !text.data[0] || !strchr("=+-@\t\r", text.data[0]) ||
        fp_parse_real(text, &number))
        return false;
    for (size_t i = 0; i < text.size; i++)
        if (!fp_is_letter(text.data[i]) && !fp_is_digit(text.data[i]) &&
            (!text.data[i] || !strchr("_./-", text.data[i])))
            return true;
    return false;
}

static const char *guard_of(bool is_path) {
    return is_path ? "./" : "'";
}

static bool needs_guard(fp_text text, const char *guard) {
    while (text.size && text.data[0] == guard[0] && fp_text_starts(text, guard))
        text = fp_text_after(text, strlen(guard));
    return could_run_as_formula(text);
}

const char *fp_guard_for(fp_text text, bool is_path) {
    return needs_guard(text, guard_of(is_path)) ? guard_of(is_path) : "";
}

fp_text fp_without_guard(fp_text text, bool is_path) {
    const char *guard = guard_of(is_path);
    if (!text.size || text.data[0] != guard[0] || !needs_guard(text, guard))
        return text;
    return fp_text_after(text, strlen(guard));
}
