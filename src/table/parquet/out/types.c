#include "table/parquet/out/types.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

#include "lib/sampler/sampler.h"
#include "lib/util/limits.h"
#include "table/fields.h"
#include "text/decimal.h"
#include "text/real.h"

/* Objects with more keys than this are maps, and their keys no columns. */
enum { MOST_MEMBERS = 256, MOST_DEPTH = 32, MOST_COLUMNS = FP_MAX_COLUMNS };

bool fp_parse_integer(fp_text text, bool *is_negative, uint64_t *size) {
    *is_negative = text.data[0] == '-';
    uint64_t sum = 0;
    for (size_t i = *is_negative; i < text.size; i++)
        if (!fp_is_digit(text.data[i]) || __builtin_mul_overflow(sum, 10, &sum) ||
            __builtin_add_overflow(sum, (uint64_t)(text.data[i] - '0'), &sum))
            return false;
    *size = sum;
    return !*is_negative || sum <= (uint64_t)INT64_MAX + 1;
}

static fp_text text_of(fp_text string, fp_buffer *scratch) {
    scratch->size = 0;
    return fp_json_string_text(string, scratch);
}

fp_out_type *fp_type_member(fp_out_type *parent, fp_text key, size_t likely, fp_buffer *scratch) {
    fp_text name = text_of(key, scratch);
    size_t count = parent->children.count;
    for (size_t tried = 0, place = likely; tried < count; tried++, place++) {
        place = place < count ? place : 0;
        if (fp_text_equal(name, fp_buffer_text(&parent->children.at[place].name)))
            return &parent->children.at[place];
    }
    fp_out_type *added = FP_APPEND(&parent->children);
    fp_put_text(&added->name, name);
    return added;
}

static void drop_children(fp_out_type *type) {
    for (size_t i = 0; i < type->children.count; i++)
        fp_out_type_free(&type->children.at[i]);
    type->children.count = 0;
}

static void give_up_on(fp_out_type *type) {
    type->kind = FP_KIND_JSON;
    drop_children(type);
}

static bool is_number(fp_kind kind) {
    return kind == FP_KIND_INTEGER || kind == FP_KIND_REAL;
}

/* Returns whether the type can hold the kind. */
static bool admit(fp_out_type *type, fp_kind kind) {
    if (type->kind == FP_KIND_NULL)
        type->kind = kind;
    else if (type->kind != kind && is_number(type->kind) && is_number(kind))
        type->kind = FP_KIND_REAL;
    else if (type->kind != kind)
        give_up_on(type);
    return type->kind != FP_KIND_JSON;
}

/* Whether the text is that of a double: its shortest, or the one that printf's %.17g gives. */
static bool is_spelling_of(double real, fp_text text, fp_buffer *scratch) {
    if (text.size <= DBL_DIG && isnormal(real))
        return true;
    fp_decimal given = fp_decimal_of(text);
    scratch->size = 0;
    fp_put_real(scratch, real);
    if (!fp_compare_decimals(given, fp_decimal_of(fp_buffer_text(scratch))))
        return true;
    scratch->size = 0;
    fp_put_format(scratch, "%.*g", (int)FP_MIN(given.digit_count, FP_DOUBLE_DIGITS), real);
    return !fp_compare_decimals(given, fp_decimal_of(fp_buffer_text(scratch)));
}

static fp_kind kind_of_number(fp_out_type *type, fp_text text, fp_buffer *scratch) {
    bool is_negative;
    uint64_t size;
    double real;
    if (fp_parse_integer(text, &is_negative, &size)) {
        type->has_negative |= is_negative;
        type->has_large_integer |= size > UINT64_C(1) << 53;
        type->has_unsigned |= !is_negative && size > INT64_MAX;
        return FP_KIND_INTEGER;
    }
    if (!fp_is_written_as_real(text) || !fp_parse_repeated_real(text, &real))
        return FP_KIND_JSON;
    return is_spelling_of(real, text, scratch) ? FP_KIND_REAL : FP_KIND_JSON;
}

/* Only an escape can make checked JSON into anything but UTF-8. */
static bool is_utf8_string(fp_text string, fp_buffer *scratch) {
    return !memchr(string.data, '\\', string.size) || fp_is_utf8(text_of(string, scratch));
}

static void take_value(fp_out_type *type, fp_text value, int depth, fp_buffer *scratch);

static void take_elements(fp_out_type *list, fp_text array, int depth, fp_buffer *scratch) {
    fp_json json = fp_json_of(array);
    if (!list->children.count)
        fp_put_string(&((fp_out_type *)FP_APPEND(&list->children))->name, "element");
    fp_json_enter(&json, '[');
    for (fp_text element; fp_json_element(&json, &element);)
        take_value(list->children.at, element, depth + 1, scratch);
}

/* False where the object has too many keys, or one that is no name. */
static bool take_members(fp_out_type *parent, fp_json *json, int depth, fp_buffer *scratch) {
    size_t place = 0, most = depth ? MOST_MEMBERS : MOST_COLUMNS;
    fp_json_enter(json, '{');
    for (fp_text key, value; fp_json_member(json, &key, &value);) {
        fp_out_type *member = fp_type_member(parent, key, place, scratch);
        fp_text name = fp_buffer_text(&member->name);
        if (json->key_escaped && (!fp_is_utf8(name) || memchr(name.data, '\0', name.size)))
            return false;
        if (parent->children.count > most)
            return false;
        place = (size_t)(member - parent->children.at) + 1;
        take_value(member, value, depth + 1, scratch);
    }
    return true;
}

static void take_value(fp_out_type *type, fp_text value, int depth, fp_buffer *scratch) {
    char first = value.data[0];
    fp_json json = fp_json_of(value);
    if (first == 'n' || type->kind == FP_KIND_JSON)
        return;
    if (first == 't' || first == 'f')
        admit(type, FP_KIND_BOOLEAN);
    else if (first == '"')
        admit(type, is_utf8_string(value, scratch) ? FP_KIND_TEXT : FP_KIND_JSON);
    else if (first != '[' && first != '{')
        admit(type, kind_of_number(type, value, scratch));
    else if (depth >= MOST_DEPTH)
        admit(type, FP_KIND_JSON);
    else if (first == '[' && admit(type, FP_KIND_LIST))
        take_elements(type, value, depth, scratch);
    else if (first == '{' && admit(type, FP_KIND_STRUCT) &&
             !take_members(type, &json, depth, scratch))
        give_up_on(type);
}

static bool fail_on_columns(fp_error *error) {
    return fp_fatal(error,
                    "the records have more than the limit of %d columns, or one whose name is not "
                    "text: choose some with --fields, or write JSON Lines",
                    MOST_COLUMNS);
}

bool fp_types_take_line(fp_out_type *records, fp_text line, fp_buffer *scratch, fp_error *error) {
    fp_json json = fp_json_of(line);
    records->kind = FP_KIND_STRUCT;
    if (fp_text_starts(line, "[")) {
        fp_json_enter(&json, '[');
        for (fp_text name; fp_json_element(&json, &name);)
            fp_type_member(records, name, 0, scratch);
    } else if (!take_members(records, &json, 0, scratch)) {
        return fail_on_columns(error);
    }
    return fp_json_finish(&json, error);
}

/* A value of the type that one of framepick's own fields has; NULL for any other name. */
static const char *example_of_own(fp_text name) {
    static const char *const examples[] = {
        [FP_TYPE_INT] = "0",
        [FP_TYPE_REAL] = "0.0",
        [FP_TYPE_SECONDS] = "0.0",
        [FP_TYPE_TEXT] = "\"\"",
        [FP_TYPE_INT_LIST] = "[0]",
        [FP_TYPE_RANGE_LIST] = "[[0]]",
        [FP_TYPE_SECONDS_LIST] = "[0.0]",
        [FP_TYPE_SCORE_LIST] = "[0.0]",
        [FP_TYPE_TEXT_LIST] = "[\"\"]",
    };
    for (fp_field_id field = FP_PATH; field < FP_NO_FIELD; field++)
        if (fp_text_equal(name, fp_fields[field].name) &&
            fp_fields[field].type < FP_COUNT(examples))
            return examples[fp_fields[field].type];
    for (const fp_sampler *const *sampler = fp_samplers; *sampler; sampler++)
        for (const fp_sampler_field *field = (*sampler)->fields; field && field->name; field++)
            if (fp_text_is(name, field->name))
                return examples[field->per_clip ? FP_TYPE_INT_LIST : FP_TYPE_INT];
    return NULL;
}

/* Returns how many nodes of Parquet's schema it takes. */
static size_t settle(fp_out_type *type) {
    bool loses_digits = type->kind == FP_KIND_REAL ? type->has_large_integer
                                                   : type->has_unsigned && type->has_negative;
    if (loses_digits || (type->kind == FP_KIND_STRUCT && !type->children.count))
        give_up_on(type);
    size_t nodes = type->kind == FP_KIND_LIST ? 2 : 1;
    for (size_t i = 0; i < type->children.count; i++)
        nodes += settle(&type->children.at[i]);
    return nodes;
}

bool fp_types_settle(fp_out_type *records, fp_error *error) {
    fp_buffer scratch = {0};
    records->kind = FP_KIND_STRUCT;
    if (!records->children.count)
        fp_type_member(records, fp_text_of("\"path\""), 0, &scratch);
    for (size_t i = 0; i < records->children.count; i++) {
        fp_out_type *column = &records->children.at[i];
        const char *example = example_of_own(fp_buffer_text(&column->name));
        if (column->kind == FP_KIND_NULL && example)
            take_value(column, fp_text_of(example), 1, &scratch);
    }
    fp_buffer_free(&scratch);
    return settle(records) <= FP_MAX_PARQUET_NODES || fail_on_columns(error);
}

void fp_out_type_free(fp_out_type *type) {
    drop_children(type);
    free(type->children.at);
    fp_buffer_free(&type->name);
    fp_chunk_out_free(&type->chunk);
}
