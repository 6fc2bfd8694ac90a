/* Three layers: dates and times, then single values of any type, then rows. */
#include "table/parquet/rows.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <time.h>

#include "lib/parquet/metadata.h"
#include "lib/util/limits.h"
#include "text/buffer.h"
#include "text/json.h"
#include "text/numbers.h"

enum { NANO = 1000000000, DAY_SECONDS = 86400, JULIAN_DAY_OF_1970 = 2440588 };

typedef struct {
    struct tm civil;
    int64_t nanoseconds;
} moment;

/* Converts `seconds` plus `units` since 1970. Even the largest number of milliseconds gives a year
 * that fits an int. */
static moment moment_of(int64_t seconds, int64_t units, int64_t units_per_second) {
    int64_t fraction = units % units_per_second;
    time_t whole = seconds + units / units_per_second - (fraction < 0);
    fraction += fraction < 0 ? units_per_second : 0;
    moment found = {.nanoseconds = fraction * (NANO / units_per_second)};
    gmtime_r(&whole, &found.civil);
    return found;
}

static void put_date(fp_buffer *out, moment when) {
    int year = when.civil.tm_year + 1900;
    fp_put_format(out, year < 0 || year > 9999 ? "%+05d" : "%04d", year);
    fp_put_format(out, "-%02d-%02d", when.civil.tm_mon + 1, when.civil.tm_mday);
}

static void put_time_of_day(fp_buffer *out, moment when) {
    fp_put_format(out, "%02d:%02d:%02d", when.civil.tm_hour, when.civil.tm_min, when.civil.tm_sec);
    if (when.nanoseconds % 1000)
        fp_put_format(out, ".%09d", (int)when.nanoseconds);
    else if (when.nanoseconds)
        fp_put_format(out, ".%06d", (int)(when.nanoseconds / 1000));
}

static void put_timestamp(fp_buffer *out, moment when, bool is_utc) {
    put_date(out, when);
    fp_put_char(out, 'T');
    put_time_of_day(out, when);
    fp_put_string(out, is_utc ? "+00:00" : "");
}

/* Appends a date, time of day or timestamp as a JSON string, spelled as by Python's isoformat. */
static void put_iso_time(fp_buffer *out, const fp_node *leaf, int64_t value) {
    fp_put_char(out, '"');
    if (leaf->meaning == FP_AS_DATE)
        put_date(out, moment_of(value * DAY_SECONDS, 0, 1));
    else if (leaf->meaning == FP_AS_TIME)
        put_time_of_day(out, moment_of(0, value, leaf->units_per_second));
    else
        put_timestamp(out, moment_of(0, value, leaf->units_per_second), leaf->is_utc);
    fp_put_char(out, '"');
}

/* The timestamp of Impala and Spark: nanoseconds of the day, then a Julian day. */
static void put_int96_timestamp(fp_buffer *out, const uint8_t bytes[12]) {
    int64_t days = (int64_t)fp_le32(bytes + 8) - JULIAN_DAY_OF_1970;
    fp_put_char(out, '"');
    put_timestamp(out, moment_of(days * DAY_SECONDS, (int64_t)fp_le64(bytes), NANO), false);
    fp_put_char(out, '"');
}

enum { WIDEST_DECIMAL = 32, MOST_DIGITS = 96 };

static int64_t integer_of(fp_bytes bytes) {
    return bytes.size == 4 ? (int32_t)fp_le32(bytes.data) : (int64_t)fp_le64(bytes.data);
}

static double float16_of(uint32_t bits) {
    enum { FRACTION_BITS = 10, EXPONENT_BITS = 5, SIGN_BIT = 15, BIAS = 15, NOT_FINITE = 31 };
    int exponent = (int)fp_bit_field(bits, FRACTION_BITS, EXPONENT_BITS);
    double digits = fp_bit_field(bits, 0, FRACTION_BITS) + (exponent ? 1 << FRACTION_BITS : 0);
    double size = ldexp(digits, FP_MAX(exponent, 1) - BIAS - FRACTION_BITS);
    if (exponent == NOT_FINITE)
        return NAN;
    return fp_bit_field(bits, SIGN_BIT, 1) ? -size : size;
}

static double real_of(fp_bytes bytes) {
    if (bytes.size == 2)
        return float16_of(fp_le16(bytes.data));
    if (bytes.size == sizeof(float)) {
        float single;
        memcpy(&single, &(uint32_t){fp_le32(bytes.data)}, sizeof single);
        return single;
    }
    double real;
    memcpy(&real, &(uint64_t){fp_le64(bytes.data)}, sizeof real);
    return real;
}

/* Writing six decimals is many times faster, and gives the same digits whenever it is exact. */
static void put_real(fp_buffer *out, double real) {
    bool is_short = fabs(real) >= 1e-4 && fabs(real) < 1e9 && rint(real * 1e6) / 1e6 == real;
    if (is_short)
        fp_put_seconds(out, real);
    else if (isfinite(real))
        fp_put_real(out, real);
    else
        fp_put_string(out, "null");
}

/* Divides a big-endian number by ten, and returns the remainder as a digit. */
static char take_digit(uint8_t number[WIDEST_DECIMAL]) {
    unsigned rest = 0;
    for (size_t i = 0; i < WIDEST_DECIMAL; i++) {
        rest = rest * 256 + number[i];
        number[i] = (uint8_t)(rest / 10);
        rest %= 10;
    }
    return (char)('0' + rest);
}

static void negate(uint8_t number[WIDEST_DECIMAL]) {
    unsigned carry = 1;
    for (size_t i = WIDEST_DECIMAL; i--; carry /= 256) {
        carry += (uint8_t)~number[i];
        number[i] = (uint8_t)carry;
    }
}

static bool put_decimal(fp_buffer *out, const fp_node *leaf, fp_bytes bytes, fp_error *error) {
    static const uint8_t zero[WIDEST_DECIMAL];
    if (!bytes.size || bytes.size > WIDEST_DECIMAL)
        return fp_fail(error, FP_BAD_ROW, "a decimal is empty, or past the limit of 256 bits");
    bool is_little_endian = leaf->type < FP_PHYSICAL_BYTES;
    bool is_negative = bytes.data[is_little_endian ? bytes.size - 1 : 0] > INT8_MAX;
    uint8_t number[WIDEST_DECIMAL];
    memset(number, is_negative ? UINT8_MAX : 0, sizeof number);
    for (size_t i = 0; i < bytes.size; i++)
        number[WIDEST_DECIMAL - 1 - i] = bytes.data[is_little_endian ? i : bytes.size - 1 - i];
    if (is_negative)
        negate(number);

    char digits[MOST_DIGITS], *first = digits + sizeof digits;
    for (int64_t place = 0; place <= leaf->scale || memcmp(number, zero, sizeof zero) != 0;
         place++) {
        if (place && place == leaf->scale)
            *--first = '.';
        *--first = take_digit(number);
    }
    fp_put_string(out, is_negative ? "-" : "");
    fp_put_text(out, fp_text_between(first, digits + sizeof digits));
    return true;
}

/* Plain ASCII, which is the usual case, is scanned only once. */
static bool put_text(fp_buffer *out, fp_text text, fp_error *error) {
    const char *end = text.data + text.size;
    if (fp_json_skip_plain(text.data, end) == end) {
        fp_put_char(out, '"');
        fp_put_text(out, text);
        fp_put_char(out, '"');
        return true;
    }
    if (!fp_is_utf8(text))
        return fp_fail(error, FP_BAD_ROW, "the text is not UTF-8");
    fp_put_json_string(out, text);
    return true;
}

static void put_uuid(fp_buffer *out, const uint8_t *at) {
    fp_put_format(out, "\"%08x-%04x-%04x-%04x-%04x%08x\"", fp_be32(at), fp_be16(at + 4),
                  fp_be16(at + 6), fp_be16(at + 8), fp_be16(at + 10), fp_be32(at + 12));
}

static void put_as_stored(fp_buffer *out, const fp_node *leaf, fp_bytes bytes) {
    if (leaf->type == FP_PHYSICAL_BOOLEAN)
        fp_put_string(out, bytes.data[0] ? "true" : "false");
    else if (leaf->type == FP_PHYSICAL_INT96)
        put_int96_timestamp(out, bytes.data);
    else if (leaf->type <= FP_PHYSICAL_INT64)
        fp_put_int(out, integer_of(bytes));
    else
        put_real(out, real_of(bytes));
}

/* Appends a value of a leaf that is not binary. A value that JSON cannot hold is FP_BAD_ROW. */
static bool put_scalar(fp_buffer *out, const fp_node *leaf, fp_bytes bytes, fp_error *error) {
    switch (leaf->meaning) {
    case FP_AS_TEXT:
    case FP_AS_JSON_TEXT:
        return put_text(out, fp_bytes_text(bytes), error);
    case FP_AS_UUID:
        put_uuid(out, bytes.data);
        break;
    case FP_AS_UNSIGNED:
        fp_put_format(out, "%" PRIu64, bytes.size == 4 ? fp_le32(bytes.data) : fp_le64(bytes.data));
        break;
    case FP_AS_DECIMAL:
        return put_decimal(out, leaf, bytes, error);
    case FP_AS_FLOAT16:
        put_real(out, real_of(bytes));
        break;
    case FP_AS_DATE:
    case FP_AS_TIME:
    case FP_AS_TIMESTAMP:
        put_iso_time(out, leaf, integer_of(bytes));
        break;
    default:
        put_as_stored(out, leaf, bytes);
    }
    return true;
}

enum { SHORT_TEXT = 32 };

/* A dictionary page's values as JSON. Each is converted when it is first needed. */
typedef struct {
    int64_t page_start; /* identifies the dictionary page */
    fp_buffer text;     /* followed by SHORT_TEXT spare bytes */
    struct {
        struct {
            size_t start, size;
        } * at;
        size_t count, capacity;
    } places;
} dictionary_texts;

struct fp_row_field {
    const fp_node *node;
    fp_text name;
    fp_row_field *first_leaf; /* of those below it that are read; NULL if it is left out */
    bool is_wrapper;          /* its value is that of its only child */
    fp_leaf_reader reader;
    dictionary_texts texts;
};

#define EACH_READ_CHILD(child, parent)                                                     \
    for (fp_row_field * (child) = (parent) + 1; (child) < (parent) + (parent)->node->span; \
         (child) += (child)->node->span)                                                   \
        if ((child)->first_leaf)

/* Old writers made the repeated group itself the element: see LogicalTypes.md, under Lists. */
static bool wraps_element(const fp_node *list, const fp_node *repeated) {
    fp_text name = repeated->name;
    bool is_tuple = name.size > list->name.size &&
                    fp_text_equal((fp_text){name.data, list->name.size}, list->name) &&
                    fp_text_is(fp_text_after(name, list->name.size), "_tuple");
    return repeated->child_count == 1 && repeated[1].occurrence != FP_REPEATED && !is_tuple &&
           !fp_text_is(name, "array");
}

static void find_wrappers(fp_row_field *field) {
    const fp_node *node = field->node;
    if (node->child_count != 1 || node[1].occurrence != FP_REPEATED)
        return;
    fp_row_field *repeated = field + 1;
    field->is_wrapper |= node->meaning == FP_AS_LIST || node->meaning == FP_AS_MAP;
    if (node->meaning == FP_AS_LIST)
        repeated->is_wrapper |= wraps_element(node, repeated->node);
    if (node->meaning == FP_AS_MAP && repeated->node->child_count == 2) {
        fp_row_field *key = repeated + 1;
        key->name = fp_text_of("key");
        key[key->node->span].name = fp_text_of("value");
    }
}

static void prepare_field(fp_parquet_rows *rows, fp_row_field *field) {
    const fp_node *node = field->node;
    if (node->is_leaf && !fp_node_is_binary(node)) {
        field->first_leaf = field;
        field->reader = (fp_leaf_reader){.file = rows->file, .leaf = node};
        if (node->repetition)
            fp_ints_add(&rows->nested_leaves, field - rows->fields);
    }
    for (fp_row_field *child = field + 1; child < field + node->span; child += child->node->span) {
        prepare_field(rows, child);
        field->first_leaf = field->first_leaf ? field->first_leaf : child->first_leaf;
    }
    find_wrappers(field);
}

void fp_parquet_rows_open(fp_parquet_rows *rows, const fp_parquet *file,
                          bool (*is_skipped)(const fp_node *column, const void *context),
                          const void *context) {
    const fp_schema *schema = &file->schema;
    *rows = (fp_parquet_rows){.file = file,
                              .most_bytes = FP_MAX_ROW_BYTES,
                              .fields = fp_allocate(schema->count, sizeof *rows->fields)};
    for (size_t i = 0; i < schema->count; i++) {
        rows->fields[i].node = &schema->at[i];
        rows->fields[i].name = schema->at[i].name;
    }
    FP_EACH_CHILD (column, schema->at) {
        fp_row_field *field = &rows->fields[column - schema->at];
        if (!is_skipped || !is_skipped(column, context))
            prepare_field(rows, field);
        if (field->first_leaf)
            fp_ints_add(&rows->columns, field - rows->fields);
    }
}

static fp_row_field *column_at(const fp_parquet_rows *rows, size_t place) {
    return &rows->fields[rows->columns.at[place]];
}

const fp_node *fp_parquet_rows_column(const fp_parquet_rows *rows, size_t place) {
    return column_at(rows, place)->node;
}

/* Records which rows are lost by an error in a leaf, and adds the column's name to the message.
 * Returns false. */
static bool fail_in_leaf(fp_parquet_rows *rows, fp_row_field *leaf, bool in_dictionary,
                         fp_error *error) {
    if (error->cause != FP_BAD_ROW)
        rows->lost_until = fp_leaf_skip_damage(&leaf->reader, rows->row, in_dictionary);
    size_t column = rows->columns.count - 1;
    while (column_at(rows, column) > leaf)
        column--;
    return fp_fail_in(error, "column '%.*s'", FP_SHOW(column_at(rows, column)->name));
}

/* framepick stores values of mixed types as JSON text, and reads them back as JSON. */
static bool put_bytes(const fp_parquet *file, const fp_node *leaf, fp_bytes bytes, fp_buffer *out,
                      fp_error *error) {
    if (leaf->meaning != FP_AS_JSON_TEXT || !file->is_ours)
        return put_scalar(out, leaf, bytes, error);
    return fp_put_json_text(out, fp_bytes_text(bytes), error);
}

static bool put_value(fp_row_field *leaf, const fp_stored_value *value, fp_buffer *out,
                      fp_error *error) {
    fp_bytes bytes;
    if (!fp_stored_value_bytes(value, leaf->node, &bytes, error))
        return false;
    if (bytes.size > FP_MAX_ROW_BYTES)
        return fp_fail(error, FP_BAD_ROW, "the row is past the limit of 32 MiB");
    return put_bytes(leaf->reader.file, leaf->node, bytes, out, error);
}

static bool add_dictionary_text(fp_row_field *leaf, size_t place, fp_error *error) {
    dictionary_texts *texts = &leaf->texts;
    fp_stored_value value = {.page = &leaf->reader.dictionary, .number = (int64_t)place};
    if (texts->page_start != value.page->header.start) {
        texts->page_start = value.page->header.start;
        texts->text.size = texts->places.count = 0;
    }
    size_t start = texts->text.size;
    if (!put_value(leaf, &value, &texts->text, error))
        return false;
    fp_buffer_room(&texts->text, SHORT_TEXT);
    while (texts->places.count <= place)
        FP_APPEND(&texts->places);
    texts->places.at[place].start = start;
    texts->places.at[place].size = texts->text.size - start;
    return true;
}

/* Most texts are short, and a copy of a fixed size is inlined. */
static inline bool put_from_dictionary(fp_parquet_rows *rows, fp_row_field *leaf, size_t place,
                                       fp_buffer *out, fp_error *error) {
    const dictionary_texts *texts = &leaf->texts;
    const fp_page *dictionary = &leaf->reader.dictionary;
    bool is_known = texts->page_start == dictionary->header.start && place < texts->places.count &&
                    texts->places.at[place].size;
    if (!is_known && !add_dictionary_text(leaf, place, error))
        return fail_in_leaf(rows, leaf, !dictionary->is_loaded, error);
    const char *text = texts->text.data + texts->places.at[place].start;
    size_t size = texts->places.at[place].size;
    if (size <= SHORT_TEXT)
        memcpy(fp_buffer_room(out, SHORT_TEXT), text, SHORT_TEXT);
    else
        memcpy(fp_buffer_room(out, size), text, size);
    out->size += size;
    return true;
}

/* Appends the leaf's next value, which must not be null. */
static bool put_leaf(fp_parquet_rows *rows, fp_row_field *leaf, fp_buffer *out, fp_error *error) {
    fp_stored_value value = {0};
    if (!fp_leaf_take(&leaf->reader, &value, error))
        return fail_in_leaf(rows, leaf, false, error);
    if (value.page == &leaf->reader.dictionary)
        return put_from_dictionary(rows, leaf, (size_t)value.number, out, error);
    return put_value(leaf, &value, out, error) || fail_in_leaf(rows, leaf, false, error);
}

/* Skips a null or empty field, which has one entry in each of its leaves. */
static bool skip_entries(fp_parquet_rows *rows, fp_row_field *field, fp_error *error) {
    for (fp_row_field *leaf = field; leaf < field + field->node->span; leaf++) {
        fp_stored_value ignored;
        if (leaf->first_leaf != leaf)
            continue;
        if (!fp_leaf_peek(&leaf->reader, error) || !fp_leaf_take(&leaf->reader, &ignored, error))
            return fail_in_leaf(rows, leaf, false, error);
    }
    return true;
}

static bool put_field(fp_parquet_rows *rows, fp_row_field *field, fp_buffer *out, fp_error *error);

static bool put_member(fp_parquet_rows *rows, fp_row_field *field, fp_buffer *out,
                       fp_error *error) {
    if (out->data[out->size - 1] != '{')
        fp_put_char(out, ',');
    fp_put_json_string(out, field->name);
    fp_put_char(out, ':');
    return put_field(rows, field, out, error);
}

/* Appends one value of a field that is not null. */
static inline bool put_content(fp_parquet_rows *rows, fp_row_field *field, fp_buffer *out,
                               fp_error *error) {
    if (field->first_leaf == field)
        return put_leaf(rows, field, out, error);
    if (field->is_wrapper)
        return put_field(rows, field + 1, out, error);
    fp_put_char(out, '{');
    EACH_READ_CHILD (child, field)
        if (!put_member(rows, child, out, error))
            return false;
    fp_put_char(out, '}');
    return true;
}

static bool check_size(const fp_parquet_rows *rows, const fp_buffer *out, fp_error *error) {
    return out->size - rows->row_start <= rows->most_bytes ||
           fp_fail(error, FP_BAD_ROW, "the row is past the limit of %zu MiB",
                   rows->most_bytes >> 20);
}

static bool put_list(fp_parquet_rows *rows, fp_row_field *field, fp_buffer *out, fp_error *error) {
    fp_leaf_reader *first_leaf = &field->first_leaf->reader;
    for (char mark = '[';; mark = ',') {
        fp_put_char(out, mark);
        if (!put_content(rows, field, out, error) || !check_size(rows, out, error))
            return false;
        if (!fp_leaf_has_more(first_leaf))
            break;
        if (!fp_leaf_peek(first_leaf, error))
            return fail_in_leaf(rows, field->first_leaf, false, error);
        if (first_leaf->repetition != (uint32_t)field->node->repetition)
            break;
        if (first_leaf->definition < (uint32_t)field->node->definition)
            return fp_fail_on_page(error) || fail_in_leaf(rows, field->first_leaf, false, error);
    }
    fp_put_char(out, ']');
    return true;
}

static bool put_field(fp_parquet_rows *rows, fp_row_field *field, fp_buffer *out, fp_error *error) {
    fp_leaf_reader *first_leaf = &field->first_leaf->reader;
    bool is_list = field->node->occurrence == FP_REPEATED;
    if (!fp_leaf_peek(first_leaf, error))
        return fail_in_leaf(rows, field->first_leaf, false, error);
    if (first_leaf->definition < (uint32_t)field->node->definition) {
        fp_put_string(out, is_list ? "[]" : "null");
        return skip_entries(rows, field, error);
    }
    return is_list ? put_list(rows, field, out, error) : put_content(rows, field, out, error);
}

static bool seek(fp_parquet_rows *rows, fp_error *error) {
    rows->group_end = fp_parquet_group_of(rows->file, rows->row)->end_row;
    for (fp_row_field *leaf = rows->fields; leaf < rows->fields + rows->file->schema.count; leaf++)
        if (leaf->first_leaf == leaf && !fp_leaf_seek(&leaf->reader, rows->row, error))
            return fail_in_leaf(rows, leaf, false, error);
    return true;
}

static bool start_row(fp_parquet_rows *rows, int64_t row, const fp_buffer *out, fp_error *error) {
    bool reads_on = row == rows->next_row && row < rows->group_end;
    rows->row = row;
    rows->next_row = -1;
    rows->lost_until = row + 1;
    rows->row_start = out->size;
    return reads_on || seek(rows, error);
}

/* Checks that all leaves end the row together. Otherwise one row's values would go to another. */
static bool end_row(fp_parquet_rows *rows, const fp_buffer *out, fp_error *error) {
    for (size_t i = 0; i < rows->nested_leaves.count; i++) {
        fp_row_field *leaf = &rows->fields[rows->nested_leaves.at[i]];
        fp_leaf_reader *reader = &leaf->reader;
        bool has_more = fp_leaf_has_more(reader);
        if (has_more && !fp_leaf_peek(reader, error))
            return fail_in_leaf(rows, leaf, false, error);
        if (reader->row != rows->row + 1 || (has_more && reader->repetition))
            return fp_fail_on_page(error) || fail_in_leaf(rows, leaf, false, error);
    }
    rows->next_row = rows->row + 1;
    return check_size(rows, out, error);
}

bool fp_put_row_values(fp_parquet_rows *rows, int64_t row, fp_buffer *out, fp_error *error) {
    if (!start_row(rows, row, out, error))
        return false;
    for (size_t i = 0; i < rows->columns.count; i++) {
        fp_row_field *column = column_at(rows, i);
        uint32_t place;
        bool is_flat = column->first_leaf == column && !column->node->repetition;
        bool ok = is_flat && fp_leaf_take_dictionary_index(&column->reader, &place)
                      ? put_from_dictionary(rows, column, place, out, error)
                      : put_field(rows, column, out, error);
        if (!ok)
            return false;
        fp_put_char(out, '\0');
    }
    return end_row(rows, out, error);
}

bool fp_put_row_object(fp_parquet_rows *rows, int64_t row, fp_buffer *out, fp_error *error) {
    if (!start_row(rows, row, out, error))
        return false;
    fp_put_char(out, '{');
    for (size_t i = 0; i < rows->columns.count; i++)
        if (!put_member(rows, column_at(rows, i), out, error))
            return false;
    fp_put_char(out, '}');
    return end_row(rows, out, error);
}

void fp_parquet_rows_close(fp_parquet_rows *rows) {
    for (size_t i = 0; rows->fields && i < rows->file->schema.count; i++) {
        fp_leaf_free(&rows->fields[i].reader);
        fp_buffer_free(&rows->fields[i].texts.text);
        free(rows->fields[i].texts.places.at);
    }
    free(rows->fields);
    fp_ints_free(&rows->columns);
    fp_ints_free(&rows->nested_leaves);
    *rows = (fp_parquet_rows){0};
}
