#include "table/filter.h"

#include <math.h>

#include "table/row.h"
#include "text/json.h"
#include "text/numbers.h"

static bool is_quoted(fp_text text) {
    return text.size >= 2 && (text.data[0] == '"' || text.data[0] == '\'') &&
           text.data[text.size - 1] == text.data[0];
}

static bool is_ordering(const fp_comparison *comparison) {
    return comparison->takes_less != comparison->takes_greater;
}

static bool parse_operator(fp_text word, fp_comparison *comparison) {
    if (fp_text_find_word("= == != < <= > >=", ' ', word) < 0)
        return false;
    bool is_negated = word.data[0] == '!';
    comparison->takes_less = is_negated || word.data[0] == '<';
    comparison->takes_greater = is_negated || word.data[0] == '>';
    comparison->takes_equal = !is_negated && word.data[word.size - 1] == '=';
    return true;
}

/* Detects "a>1 and b<2". Its value would be compared as one text, and match nothing. */
static bool holds_more_conditions(fp_text value) {
    static const char *const conjunctions[] = {" and ", " AND ", " or ", " OR ",
                                               "&&",    "||",    ",",    " & "};
    bool has_operator =
        fp_text_count(value, '=') || fp_text_count(value, '<') || fp_text_count(value, '>');
    for (size_t i = 0; has_operator && i < FP_COUNT(conjunctions); i++)
        if (memmem(value.data, value.size, conjunctions[i], strlen(conjunctions[i])))
            return true;
    return false;
}

static bool parse_value(fp_comparison *comparison, fp_error *error) {
    fp_text value = comparison->value;
    if (is_quoted(value) && fp_text_count(value, value.data[0]) == 2) {
        comparison->value = (fp_text){value.data + 1, value.size - 2};
        return true;
    }
    if (holds_more_conditions(value))
        return fp_fatal(error, "'%s' is one condition: repeat --where for more", comparison->text);
    fp_ratio ratio;
    comparison->is_null = fp_text_is(value, "null");
    comparison->is_number = fp_parse_real(value, &comparison->number);
    if (!comparison->is_number && fp_parse_ratio(value, &ratio)) {
        comparison->is_number = true;
        comparison->number = fp_ratio_value(ratio);
    }
    if (is_ordering(comparison) && (comparison->is_null || !value.size))
        return fp_fatal(error, "'%s' has no value to compare with", comparison->text);
    return true;
}

bool fp_filter_add(void *field, const char *text, fp_error *error) {
    fp_filter *filter = field;
    if (filter->count == FP_MAX_CONDITIONS)
        return fp_fatal(error, "past the limit of %d conditions", FP_MAX_CONDITIONS);
    fp_comparison *added = &filter->at[filter->count++];
    const char *start = text + strcspn(text, "=!<>"), *end = start + strspn(start, "=!<>");
    *added = (fp_comparison){.text = text,
                             .name = fp_text_trim(fp_text_between(text, start)),
                             .value = fp_text_trim(fp_text_of(end))};
    if (!added->name.size || !parse_operator(fp_text_between(start, end), added))
        return fp_fatal(error,
                        "'%s' is not FIELD OP VALUE, with one of = != < <= > >=; in a shell, put "
                        "it in quotes",
                        text);
    return parse_value(added, error);
}

void fp_filter_classify(fp_filter *filter, const fp_names *names) {
    for (size_t i = 0; i < filter->count; i++) {
        fp_cell cell = {.name = filter->at[i].name};
        fp_names_classify(names, &cell);
        filter->at[i].field = cell.reserved ? cell.field : FP_NO_FIELD;
        filter->at[i].score = fp_field_is_in(FP_CLIP_SCORES, cell.field) ? cell.field : FP_NO_FIELD;
    }
}

static int compare_texts(fp_text a, fp_text b) {
    size_t shared = FP_MIN(a.size, b.size);
    int order = shared ? memcmp(a.data, b.data, shared) : 0;
    return order ? order : (a.size > b.size) - (a.size < b.size);
}

static int order_of(double a, double b) {
    return (a > b) - (a < b);
}

/* Orders two numbers that are equal as doubles. Long ids and long decimals can still differ. */
static int compare_digits(fp_text text, fp_text value) {
    double ignored;
    if (!fp_parse_real(text, &ignored) || !fp_parse_real(value, &ignored))
        return 0;
    fp_decimal number = fp_decimal_of(text);
    if (fp_is_written_as_real(text) && number.written_digits <= FP_DOUBLE_DIGITS)
        return 0;
    return fp_compare_decimals(number, fp_decimal_of(value));
}

/* Returns false if the text is not a number, or if it is one such as 1,200 and the answer depends
 * on whether the comma is a decimal mark or a thousands separator. */
static bool compare_numbers(const fp_comparison *comparison, fp_text text, bool is_float32,
                            int *order) {
    double number;
    text = fp_text_trim(text);
    if (!fp_parse_loose_real(text, &number))
        return false;
    bool has_few_bits = is_float32 && (float)number == number;
    *order = order_of(number, has_few_bits ? (float)comparison->number : comparison->number);
    if (!*order && !has_few_bits)
        *order = compare_digits(text, comparison->value);
    bool may_be_thousands = fp_text_count(text, ',') && fp_may_group_thousands(text);
    return !may_be_thousands || *order == order_of(round(number * 1000), comparison->number);
}

static bool is_same_text(const fp_comparison *comparison, fp_text text) {
    bool is_boolean = fp_text_find_word("true|false", '|', text) >= 0;
    return is_boolean ? fp_text_alike(text, comparison->value)
                      : fp_text_equal(text, comparison->value);
}

static bool report(const fp_comparison *comparison, bool is_met, fp_error *error) {
    return is_met || fp_fail(error, FP_FILTERED, "it does not meet %s", comparison->text);
}

static bool report_equality(const fp_comparison *comparison, bool is_equal, fp_error *error) {
    return report(comparison, !is_ordering(comparison) && is_equal == comparison->takes_equal,
                  error);
}

static bool report_order(const fp_comparison *comparison, int order, fp_error *error) {
    if (!order)
        return report(comparison, comparison->takes_equal, error);
    return report(comparison, order < 0 ? comparison->takes_less : comparison->takes_greater,
                  error);
}

/* The error is fatal for one of framepick's own fields, since every record would fail alike. */
static bool fail_to_compare(const fp_comparison *comparison, fp_text text, const char *fault,
                            fp_error *error) {
    return fp_fail(error, comparison->field == FP_NO_FIELD ? FP_BAD_ROW : FP_FATAL,
                   "--where %s: %.*s is '%.*s', %s", comparison->text, FP_SHOW(comparison->name),
                   FP_SHOW(text), fault);
}

/* Tests one condition. `value` is NULL if there is no value, and `cell` is NULL if the value did
 * not come from a column.
 *
 * As in SQL, a missing value meets no condition but =null. CSV has no null, so an empty cell is
 * missing. A word such as NA is missing too, unless it is tested for equality with a text. */
static bool check(const fp_comparison *comparison, const fp_value *value, const fp_cell *cell,
                  fp_buffer *scratch, fp_error *error) {
    bool is_json = false;
    fp_text text = value ? fp_value_text(value, scratch, &is_json) : fp_text_of("");
    bool is_string = cell && cell->is_json && fp_json_is_string(cell->value);
    bool is_missing = is_string && !comparison->is_number ? !text.size : fp_is_missing_value(text);
    if (comparison->is_null)
        return report_equality(comparison, is_missing, error);
    if (is_missing && (comparison->is_number || is_ordering(comparison)))
        return report(comparison, false, error);
    /* An empty string is a value, and so is a record's empty list of warnings. */
    bool is_null = !value || (!text.size && !is_string && comparison->field == FP_NO_FIELD);
    if (is_null && !comparison->takes_equal)
        return report(comparison, false, error);
    if (is_json && (text.data[0] == '[' || text.data[0] == '{'))
        return fail_to_compare(comparison, text, "a list or an object: use jq for those", error);

    int order;
    double number;
    if (comparison->is_number &&
        compare_numbers(comparison, text, cell && cell->is_float32, &order))
        return report_order(comparison, order, error);
    if (comparison->is_number && fp_parse_loose_real(fp_text_trim(text), &number))
        return fail_to_compare(comparison, text, "which may have a thousands separator", error);
    if (!is_ordering(comparison))
        return report_equality(comparison, is_same_text(comparison, text), error);
    if (comparison->is_number || (is_json && !fp_is_letter(text.data[0])))
        return fail_to_compare(comparison, text, "and only one of them is a number", error);
    return report_order(comparison, compare_texts(text, comparison->value), error);
}

/* Finds the cell that a condition names, by its name in the output. NULL if there is none. */
static const fp_cell *find_cell(const fp_comparison *comparison, const fp_cells *cells) {
    const fp_cell *alike = NULL;
    for (const fp_cell *cell = cells->at; cell && cell < cells->at + cells->count; cell++) {
        fp_text name = comparison->name;
        int prefixes = 0;
        for (; prefixes < cell->prefixes && fp_text_starts(name, FP_INPUT_PREFIX); prefixes++)
            name = fp_text_after(name, strlen(FP_INPUT_PREFIX));
        if (prefixes == cell->prefixes && fp_text_equal(name, cell->name))
            return cell;
        if (prefixes == cell->prefixes && !alike && fp_text_alike(name, cell->name))
            alike = cell;
    }
    return alike;
}

bool fp_filter_clip(const fp_filter *filter, const fp_scores *scores, size_t clip,
                    fp_buffer *scratch, fp_error *error) {
    for (const fp_comparison *each = filter->at; each < filter->at + filter->count; each++) {
        if (!fp_scores_have(scores, each->score))
            continue;
        fp_value value = fp_score_value(fp_scores_of(scores, each->score)[clip]);
        if (!check(each, &value, NULL, scratch, error))
            return false;
    }
    return true;
}

bool fp_fail_on_last_clip(const fp_scores *scores, fp_error *error) {
    if (scores->count > 1)
        fp_error_prefix(error, "none of its %zu clips is left; the last", scores->count);
    return false;
}

static bool check_some_clip(const fp_filter *filter, const fp_scores *scores, fp_buffer *scratch,
                            fp_error *error) {
    for (size_t clip = 0; clip < scores->count; clip++) {
        if (fp_filter_clip(filter, scores, clip, scratch, error))
            return true;
        if (error->cause != FP_FILTERED)
            return false;
    }
    return fp_fail_on_last_clip(scores, error);
}

/* For a condition on a score that the row does not have: fails if a column of that name holds a
 * list, since that list does not fit the clips. */
static bool check_no_stray_list(const fp_comparison *comparison, const fp_row *row,
                                fp_error *error) {
    const fp_cell *cell = row->by_field[comparison->score];
    if (!cell || !fp_cell_list(cell).data || comparison->is_null)
        return true;
    return fp_fail(error, FP_BAD_ROW,
                   "--where %s: %.*s does not hold a number for each clip that is sampled: %s",
                   comparison->text, FP_SHOW(cell->name), FP_SCORES_ADVICE);
}

static bool check_row(const fp_filter *filter, const fp_row *row, bool skips_absent,
                      fp_buffer *scratch, fp_error *error) {
    for (const fp_comparison *each = filter->at; each < filter->at + filter->count; each++) {
        if (each->field != FP_PATH && each->field != FP_NO_FIELD)
            continue;
        if (fp_scores_have(&row->scores, each->score))
            continue;
        if (each->score != FP_NO_FIELD && !check_no_stray_list(each, row, error))
            return false;
        const fp_cell *cell = each->field == FP_PATH ? NULL : find_cell(each, &row->cells);
        bool is_present = each->field == FP_PATH ? row->path.size > 0 : cell != NULL;
        fp_value value = cell ? fp_cell_value(cell) : fp_text_value(row->path);
        if ((is_present || !skips_absent) &&
            !check(each, is_present ? &value : NULL, cell, scratch, error))
            return false;
    }
    return !row->scores.known || check_some_clip(filter, &row->scores, scratch, error);
}

bool fp_filter_row(const fp_filter *filter, const fp_row *row, fp_buffer *scratch,
                   fp_error *error) {
    return check_row(filter, row, false, scratch, error);
}

void fp_filter_failed_row(const fp_filter *filter, const fp_row *row, fp_buffer *scratch,
                          fp_error *error) {
    fp_error found;
    found.cause = FP_OK;
    if (row->cells.count && !check_row(filter, row, true, scratch, &found) &&
        found.cause == FP_FILTERED)
        *error = found;
}

bool fp_filter_record(const fp_filter *filter, fp_field_set fields, const fp_row *row,
                      const fp_record *record, fp_buffer *scratch, fp_error *error) {
    for (const fp_comparison *each = filter->at; each < filter->at + filter->count; each++) {
        if (each->field == FP_NO_FIELD || !fp_field_is_in(fields, each->field))
            continue;
        const fp_value *value = NULL;
        for (size_t i = 0; !value && i < record->count; i++)
            if (record->at[i].is_ours && fp_text_alike(record->at[i].name, each->name))
                value = &record->at[i].value;
        const fp_cell *cell = row->by_field[each->field];
        if (!check(each, value, cell && cell->used ? cell : NULL, scratch, error))
            return false;
    }
    return true;
}
