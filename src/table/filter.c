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
    if (fp_text_find_word("= == != < <= > >= ~ !~", ' ', word) < 0)
        return false;
    bool is_negated = word.data[0] == '!';
    comparison->takes_less = is_negated || word.data[0] == '<';
    comparison->takes_greater = is_negated || word.data[0] == '>';
    comparison->searches = word.data[word.size - 1] == '~';
    comparison->takes_equal =
        !is_negated && (comparison->searches || word.data[word.size - 1] == '=');
    return true;
}

/* Detects "a>1 and b<2". Its value would be compared as one text, and match nothing. */
static bool holds_more_conditions(fp_text value, bool searches) {
    static const char *const conjunctions[] = {" and ", " AND ", " or ", " OR ",
                                               "&&",    "||",    ",",    " & "};
    bool has_operator = fp_text_count(value, '=') || fp_text_count(value, '<') ||
                        fp_text_count(value, '>') || (searches && fp_text_count(value, '~'));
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
    if (holds_more_conditions(value, comparison->searches))
        return fp_fatal(error, "'%s' is one condition: repeat --where for more", comparison->text);
    if (comparison->searches)
        return value.size || fp_fatal(error, "'%s' has no text to look for", comparison->text);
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

/* The operator starts at the first of `marks` in the text. A ~ after another operator is part of
 * the value, as in path=~old. */
static bool parse_condition(const char *text, const char *marks, fp_comparison *comparison,
                            fp_error *error) {
    const char *start = text + strcspn(text, marks), *end = start + strspn(start, "=!<>");
    if (*end == '~' && (end == start || (end == start + 1 && *start == '!')))
        end++;
    *comparison = (fp_comparison){.text = text,
                                  .name = fp_text_trim(fp_text_between(text, start)),
                                  .value = fp_text_trim(fp_text_of(end)),
                                  .field = FP_NO_FIELD,
                                  .score = FP_NO_FIELD};
    if (!comparison->name.size || !parse_operator(fp_text_between(start, end), comparison))
        return fp_fatal(error,
                        "'%s' is not FIELD OP VALUE, with one of = != < <= > >= ~ !~; in a shell, "
                        "put it in quotes",
                        text);
    return parse_value(comparison, error);
}

bool fp_filter_add(void *field, const char *text, fp_error *error) {
    fp_filter *filter = field;
    if (filter->count == FP_MAX_CONDITIONS)
        return fp_fatal(error, "past the limit of %d conditions", FP_MAX_CONDITIONS);
    const char *marks = text[0] == '~' ? "=!<>" : "=!<>~";
    return parse_condition(text, marks, &filter->at[filter->count++], error);
}

bool fp_read_tilde_as_name(const fp_comparison *comparison, fp_comparison *other) {
    fp_error ignored;
    return comparison->searches && parse_condition(comparison->text, "=!<>", other, &ignored);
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

static bool holds_value(const fp_comparison *comparison, fp_text text) {
    fp_text value = comparison->value;
    return !value.size || (text.size && memmem(text.data, text.size, value.data, value.size));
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
    /* pandas and DuckDB turn an empty list of warnings into null. */
    is_null &= !comparison->searches || comparison->field != FP_WARNINGS;
    if (is_null && !comparison->takes_equal)
        return report(comparison, false, error);
    if (is_json && (text.data[0] == '[' || text.data[0] == '{'))
        return fail_to_compare(comparison, text,
                               "a list or an object: use jq for those, or --per-clip for a list "
                               "with an entry for each clip",
                               error);
    if (comparison->searches)
        return report_equality(comparison, holds_value(comparison, text), error);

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

void fp_filtering_start(fp_filtering *f, const fp_filter *filter, const fp_row *row,
                        const fp_clip_lists *lists) {
    f->filter = filter;
    f->row = row;
    f->lists = lists;
    for (size_t i = 0; i < filter->count; i++) {
        f->list_of[i] = NULL;
        f->drops[i] = (fp_drops){0};
    }
}

/* As check, for the condition `number`. */
static bool test(fp_filtering *f, size_t number, const fp_value *value, const fp_cell *cell,
                 fp_error *error) {
    if (check(&f->filter->at[number], value, cell, &f->scratch, error))
        return true;
    f->unmet = number;
    return false;
}

static bool test_clip(fp_filtering *f, size_t number, const fp_scores *scores, size_t clip,
                      size_t origin, fp_error *error) {
    fp_field_id score = f->filter->at[number].score;
    if (fp_scores_have(scores, score)) {
        fp_value value = fp_score_value(fp_scores_of(scores, score)[clip]);
        return test(f, number, &value, NULL, error);
    }
    if (!f->list_of[number] || !f->lists->fit_clips)
        return true;
    fp_cell entry = fp_clip_entry(f->list_of[number], origin);
    fp_value value = fp_cell_value(&entry);
    return test(f, number, &value, &entry, error);
}

bool fp_filter_clip(fp_filtering *f, const fp_scores *scores, size_t clip, size_t origin,
                    fp_error *error) {
    for (size_t number = 0; number < f->filter->count; number++) {
        if (test_clip(f, number, scores, clip, origin, error))
            continue;
        f->drops[number].clips++;
        return false;
    }
    return true;
}

bool fp_fail_on_last_clip(size_t clip_count, fp_error *error) {
    if (clip_count > 1)
        fp_error_prefix(error, "none of its %zu clips is left; the last", clip_count);
    return false;
}

static void forget_drops(fp_filtering *f) {
    memset(f->drops, 0, f->filter->count * sizeof *f->drops);
}

/* If some clip passes, all are tested and counted again, once they are final. */
static bool check_some_clip(fp_filtering *f, fp_error *error) {
    const fp_row *row = f->row;
    size_t count = row->scores.known ? row->scores.count : FP_MAX(row->clips->count / 2, 1);
    for (size_t clip = 0; clip < count; clip++) {
        if (fp_filter_clip(f, &row->scores, clip, clip, error)) {
            forget_drops(f);
            return true;
        }
        if (error->cause != FP_FILTERED)
            return false;
    }
    return fp_fail_on_last_clip(count, error);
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

static const fp_clip_list *find_list(const fp_clip_lists *lists, const fp_cell *cell) {
    for (size_t i = 0; i < lists->count; i++)
        if (lists->at[i].cell == cell)
            return &lists->at[i];
    return NULL;
}

static bool test_column(fp_filtering *f, size_t number, bool skips_absent, fp_error *error) {
    const fp_comparison *comparison = &f->filter->at[number];
    const fp_row *row = f->row;
    const fp_cell *cell = comparison->field == FP_PATH ? NULL : find_cell(comparison, &row->cells);
    f->list_of[number] = find_list(f->lists, cell);
    if (f->list_of[number] || fp_scores_have(&row->scores, comparison->score))
        return true;
    if (comparison->score != FP_NO_FIELD && !check_no_stray_list(comparison, row, error))
        return false;
    bool is_present = comparison->field == FP_PATH ? row->path.size > 0 : cell != NULL;
    if (!is_present)
        return skips_absent || test(f, number, NULL, NULL, error);
    fp_value value = cell ? fp_cell_value(cell) : fp_text_value(row->path);
    return test(f, number, &value, cell, error);
}

static bool check_row(fp_filtering *f, bool skips_absent, fp_error *error) {
    for (size_t number = 0; number < f->filter->count; number++) {
        fp_field_id field = f->filter->at[number].field;
        bool is_on_row = field == FP_PATH || field == FP_NO_FIELD;
        if (is_on_row && !test_column(f, number, skips_absent, error))
            return false;
    }
    return check_some_clip(f, error);
}

bool fp_filter_row(fp_filtering *f, fp_error *error) {
    return !f->filter->count || check_row(f, false, error);
}

void fp_filter_failed_row(fp_filtering *f, fp_error *error) {
    /* A row that is only too short has given records, and its clips are counted. */
    fp_filtering again = {0};
    fp_error found;
    found.cause = FP_OK;
    fp_filtering_start(&again, f->filter, f->row, f->lists);
    if (f->row->cells.count && !check_row(&again, true, &found) && found.cause == FP_FILTERED) {
        *error = found;
        f->unmet = again.unmet;
        memcpy(f->drops, again.drops, sizeof f->drops);
    }
    fp_buffer_free(&again.scratch);
}

/* Whether a condition such as warnings!=hdr, which is met, would fail as warnings!~hdr. */
static bool misleads(const fp_comparison *comparison, const fp_value *value, fp_buffer *scratch) {
    bool is_inequality = comparison->takes_less && comparison->takes_greater;
    if (comparison->field != FP_WARNINGS || !is_inequality || !comparison->value.size || !value)
        return false;
    bool is_json;
    return holds_value(comparison, fp_value_text(value, scratch, &is_json));
}

bool fp_filter_record(fp_filtering *f, fp_field_set fields, const fp_record *record,
                      fp_error *error) {
    for (size_t number = 0; number < f->filter->count; number++) {
        const fp_comparison *comparison = &f->filter->at[number];
        if (comparison->field == FP_NO_FIELD || !fp_field_is_in(fields, comparison->field))
            continue;
        const fp_value *value = NULL;
        for (size_t i = 0; !value && i < record->count; i++)
            if (record->at[i].is_ours && fp_text_alike(record->at[i].name, comparison->name))
                value = &record->at[i].value;
        const fp_cell *cell = f->row->by_field[comparison->field];
        if (!test(f, number, value, cell && cell->used ? cell : NULL, error))
            return false;
        f->drops[number].misleading_rows = misleads(comparison, value, &f->scratch);
    }
    return true;
}

void fp_filtering_add_up(const fp_filtering *f, bool row_is_filtered, fp_drops *sums) {
    bool was_dropped_whole = row_is_filtered;
    for (size_t i = 0; i < f->filter->count; i++) {
        fp_drops drops = f->drops[i];
        was_dropped_whole &= !drops.clips && !drops.records;
        if (row_is_filtered)
            drops.misleading_rows = 0;
        fp_drops_add(&sums[i], &drops);
    }
    sums[f->unmet].rows += row_is_filtered;
    if (was_dropped_whole)
        sums[f->unmet].clips += (int64_t)f->row->clips->count / 2;
}
