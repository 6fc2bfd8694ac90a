/* The lines are read twice. The first pass infers a type for each column that holds all its values
 * without loss. The second pass shreds each record, which means splitting it into entries for the
 * leaves of those types, and writes a row group whenever enough has gathered. */
#include "table/parquet/write.h"

#include <endian.h>
#include <float.h>
#include <math.h>
#include <stdlib.h>

#include "lib/sampler/sampler.h"
#include "lib/util/limits.h"
#include "table/fields.h"
#include "table/parquet/chunk.h"
#include "text/json.h"
#include "text/numbers.h"

typedef enum {
    KIND_NULL, /* only nulls so far */
    KIND_BOOLEAN,
    KIND_INTEGER,
    KIND_REAL,
    KIND_TEXT,
    KIND_LIST,
    KIND_STRUCT,
    KIND_JSON, /* JSON text, for values that no single type holds without loss */
} value_kind;

/* The type of a column, a struct's member or a list's element. The root starts zeroed. */
typedef struct column_type {
    fp_buffer name;
    value_kind kind;
    bool has_negative;
    bool has_large_integer; /* one that a double would round */
    bool has_unsigned;      /* one above INT64_MAX */
    struct {
        struct column_type *at; /* a list has one child */
        size_t count, capacity;
    } children;

    fp_text value;      /* its JSON in the object that is being shredded */
    fp_chunk_out chunk; /* for a leaf */
} column_type;

static inline bool is_leaf(const column_type *type) {
    return type->kind != KIND_LIST && type->kind != KIND_STRUCT;
}

/* An object with more than MOST_MEMBERS keys is a map, and is stored as JSON text. */
enum { MOST_MEMBERS = 256, MOST_DEPTH = 32, MOST_COLUMNS = FP_MAX_COLUMNS };

/* Parses a whole number in plain digits into its sign and its magnitude. */
static bool parse_integer(fp_text text, bool *is_negative, uint64_t *size) {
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

/* Finds a struct's member by its JSON key, or adds it. The search starts at `likely`. */
static column_type *find_or_add_member(column_type *parent, fp_text key, size_t likely,
                                       fp_buffer *scratch) {
    fp_text name = text_of(key, scratch);
    size_t count = parent->children.count;
    for (size_t tried = 0, place = likely; tried < count; tried++, place++) {
        place = place < count ? place : 0;
        if (fp_text_equal(name, fp_buffer_text(&parent->children.at[place].name)))
            return &parent->children.at[place];
    }
    column_type *added = FP_APPEND(&parent->children);
    fp_put_text(&added->name, name);
    return added;
}

static void free_type(column_type *type);

static void drop_children(column_type *type) {
    for (size_t i = 0; i < type->children.count; i++)
        free_type(&type->children.at[i]);
    type->children.count = 0;
}

static void free_type(column_type *type) {
    drop_children(type);
    free(type->children.at);
    fp_buffer_free(&type->name);
    fp_chunk_out_free(&type->chunk);
}

static void fall_back_to_json(column_type *type) {
    type->kind = KIND_JSON;
    drop_children(type);
}

static bool is_number(value_kind kind) {
    return kind == KIND_INTEGER || kind == KIND_REAL;
}

/* Widens the type to hold a value of `kind`. Returns false if the type is now JSON text. */
static bool widen(column_type *type, value_kind kind) {
    if (type->kind == KIND_NULL)
        type->kind = kind;
    else if (type->kind != kind && is_number(type->kind) && is_number(kind))
        type->kind = KIND_REAL;
    else if (type->kind != kind)
        fall_back_to_json(type);
    return type->kind != KIND_JSON;
}

/* Whether the text spells the double exactly: in its shortest form, or as printf's %.17g does. */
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

static value_kind kind_of_number(column_type *type, fp_text text, fp_buffer *scratch) {
    bool is_negative;
    uint64_t size;
    double real;
    if (parse_integer(text, &is_negative, &size)) {
        type->has_negative |= is_negative;
        type->has_large_integer |= size > UINT64_C(1) << 53;
        type->has_unsigned |= !is_negative && size > INT64_MAX;
        return KIND_INTEGER;
    }
    if (!fp_is_written_as_real(text) || !fp_parse_repeated_real(text, &real))
        return KIND_JSON;
    return is_spelling_of(real, text, scratch) ? KIND_REAL : KIND_JSON;
}

/* A validated JSON string can decode to invalid UTF-8 only through an escape. */
static bool is_utf8_string(fp_text string, fp_buffer *scratch) {
    return !memchr(string.data, '\\', string.size) || fp_is_utf8(text_of(string, scratch));
}

static void infer_from_value(column_type *type, fp_text value, int depth, fp_buffer *scratch);

static void infer_from_elements(column_type *list, fp_text array, int depth, fp_buffer *scratch) {
    fp_json json = fp_json_of(array);
    if (!list->children.count)
        fp_put_string(&((column_type *)FP_APPEND(&list->children))->name, "element");
    fp_json_enter(&json, '[');
    for (fp_text element; fp_json_element(&json, &element);)
        infer_from_value(list->children.at, element, depth + 1, scratch);
}

/* Returns false if the object has too many keys, or a key that cannot be a column name. */
static bool infer_from_members(column_type *parent, fp_json *json, int depth, fp_buffer *scratch) {
    size_t place = 0, most = depth ? MOST_MEMBERS : MOST_COLUMNS;
    fp_json_enter(json, '{');
    for (fp_text key, value; fp_json_member(json, &key, &value);) {
        column_type *member = find_or_add_member(parent, key, place, scratch);
        fp_text name = fp_buffer_text(&member->name);
        if (json->key_escaped && (!fp_is_utf8(name) || memchr(name.data, '\0', name.size)))
            return false;
        if (parent->children.count > most)
            return false;
        place = (size_t)(member - parent->children.at) + 1;
        infer_from_value(member, value, depth + 1, scratch);
    }
    return true;
}

static void infer_from_value(column_type *type, fp_text value, int depth, fp_buffer *scratch) {
    char first = value.data[0];
    fp_json json = fp_json_of(value);
    if (first == 'n' || type->kind == KIND_JSON)
        return;
    if (first == 't' || first == 'f')
        widen(type, KIND_BOOLEAN);
    else if (first == '"')
        widen(type, is_utf8_string(value, scratch) ? KIND_TEXT : KIND_JSON);
    else if (first != '[' && first != '{')
        widen(type, kind_of_number(type, value, scratch));
    else if (depth >= MOST_DEPTH)
        widen(type, KIND_JSON);
    else if (first == '[' && widen(type, KIND_LIST))
        infer_from_elements(type, value, depth, scratch);
    else if (first == '{' && widen(type, KIND_STRUCT) &&
             !infer_from_members(type, &json, depth, scratch))
        fall_back_to_json(type);
}

static bool fail_on_columns(fp_error *error) {
    return fp_fatal(error,
                    "the records have more than the limit of %d columns, or one whose name is not "
                    "text: choose some with --fields, or write JSON Lines",
                    MOST_COLUMNS);
}

/* Widens the records' type for one line, which is a record or a list of column names. */
static bool infer_from_line(column_type *records, fp_text line, fp_buffer *scratch,
                            fp_error *error) {
    fp_json json = fp_json_of(line);
    records->kind = KIND_STRUCT;
    if (fp_text_starts(line, "[")) {
        fp_json_enter(&json, '[');
        for (fp_text name; fp_json_element(&json, &name);)
            find_or_add_member(records, name, 0, scratch);
    } else if (!infer_from_members(records, &json, 0, scratch)) {
        return fail_on_columns(error);
    }
    return fp_json_finish(&json, error);
}

/* A sample value for one of framepick's fields, which gives an empty column its type. NULL for any
 * other name. */
static const char *example_of_own(fp_text name) {
    static const char *const examples[] = {
        [FP_TYPE_INT] = "0",
        [FP_TYPE_BOOL] = "false",
        [FP_TYPE_REAL] = "0.0",
        [FP_TYPE_SECONDS] = "0.0",
        [FP_TYPE_TEXT] = "\"\"",
        [FP_TYPE_INT_LIST] = "[0]",
        [FP_TYPE_RANGE_LIST] = "[[0]]",
        [FP_TYPE_BOX_LIST] = "[[0]]",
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

/* Falls back to JSON text for numbers that would lose digits, and for empty structs. Returns how
 * many nodes the type needs in Parquet's schema. */
static size_t finish_type(column_type *type) {
    bool loses_digits = type->kind == KIND_REAL ? type->has_large_integer
                                                : type->has_unsigned && type->has_negative;
    if (loses_digits || (type->kind == KIND_STRUCT && !type->children.count))
        fall_back_to_json(type);
    size_t nodes = type->kind == KIND_LIST ? 2 : 1;
    for (size_t i = 0; i < type->children.count; i++)
        nodes += finish_type(&type->children.at[i]);
    return nodes;
}

/* Call this after the first pass. */
static bool finish_types(column_type *records, fp_error *error) {
    fp_buffer scratch = {0};
    records->kind = KIND_STRUCT;
    if (!records->children.count)
        find_or_add_member(records, fp_text_of("\"path\""), 0, &scratch);
    for (size_t i = 0; i < records->children.count; i++) {
        column_type *column = &records->children.at[i];
        const char *example = example_of_own(fp_buffer_text(&column->name));
        if (column->kind == KIND_NULL && example)
            infer_from_value(column, fp_text_of(example), 1, &scratch);
    }
    fp_buffer_free(&scratch);
    return finish_type(records) <= FP_MAX_PARQUET_NODES || fail_on_columns(error);
}

typedef struct {
    int repetition; /* of the next entry */
    int definition; /* of the field's parent */
    int lists;      /* how many lists enclose the field */
} levels;

static void start_chunks(column_type *type, levels above, fp_buffer *path, size_t path_length) {
    static const fp_physical_type physical_types[] = {
        [KIND_NULL] = FP_PHYSICAL_INT32,    [KIND_BOOLEAN] = FP_PHYSICAL_BOOLEAN,
        [KIND_INTEGER] = FP_PHYSICAL_INT64, [KIND_REAL] = FP_PHYSICAL_DOUBLE,
        [KIND_TEXT] = FP_PHYSICAL_BYTES,    [KIND_JSON] = FP_PHYSICAL_BYTES,
    };
    size_t parents_size = path->size;
    fp_put_text_element(path, fp_buffer_text(&type->name));
    path_length++;
    above.definition++;
    if (type->kind == KIND_LIST) {
        fp_put_text_element(path, fp_text_of("list"));
        path_length++;
        above.definition++;
        above.lists++;
    }
    if (is_leaf(type)) {
        type->chunk = (fp_chunk_out){.type = physical_types[type->kind],
                                     .repetition = above.lists,
                                     .definition = above.definition,
                                     .path_length = path_length};
        fp_put_text(&type->chunk.path, fp_buffer_text(path));
    }
    for (size_t i = 0; i < type->children.count; i++)
        start_chunks(&type->children.at[i], above, path, path_length);
    path->size = parents_size;
}

/* Prepares the chunk of each leaf, once the types are final. Every field may be null. */
static void start_all_chunks(column_type *records) {
    fp_buffer path = {0};
    for (size_t i = 0; i < records->children.count; i++)
        start_chunks(&records->children.at[i], (levels){0}, &path, 0);
    fp_buffer_free(&path);
}

static void put_text(fp_buffer *values, fp_text value, bool is_string) {
    size_t start = values->size;
    fp_put(values, &(uint32_t){0}, sizeof(uint32_t));
    if (is_string)
        fp_json_decode(values, value);
    else
        fp_put_text(values, value);
    uint32_t length = htole32((uint32_t)(values->size - start - sizeof length));
    memcpy(values->data + start, &length, sizeof length);
}

static uint64_t bits_of_number(value_kind kind, fp_text value) {
    uint64_t bits = 0;
    if (kind == KIND_INTEGER) {
        bool is_negative;
        parse_integer(value, &is_negative, &bits);
        return is_negative ? -bits : bits;
    }
    double real = 0;
    fp_parse_repeated_real(value, &real);
    memcpy(&bits, &real, sizeof bits);
    return bits;
}

static void add_value(column_type *leaf, fp_text value, int repetition) {
    fp_buffer *values = &leaf->chunk.values;
    fp_chunk_add_entry(&leaf->chunk, repetition, leaf->chunk.definition);
    if (leaf->kind == KIND_BOOLEAN)
        fp_put_char(values, (char)(value.data[0] == 't'));
    else if (leaf->chunk.type == FP_PHYSICAL_BYTES)
        put_text(values, value, leaf->kind == KIND_TEXT);
    else
        fp_put(values, &(uint64_t){htole64(bits_of_number(leaf->kind, value))}, sizeof(uint64_t));
}

static void add_null(column_type *type, levels at) {
    if (is_leaf(type))
        fp_chunk_add_entry(&type->chunk, at.repetition, at.definition);
    for (size_t i = 0; i < type->children.count; i++)
        add_null(&type->children.at[i], at);
}

static void shred(column_type *type, fp_text value, levels at, fp_buffer *scratch);

static void shred_elements(column_type *list, fp_text array, levels at, fp_buffer *scratch) {
    levels inside = {
        .repetition = at.repetition, .definition = at.definition + 1, .lists = at.lists + 1};
    fp_json json = fp_json_of(array);
    bool is_empty = true;
    fp_json_enter(&json, '[');
    for (fp_text element; fp_json_element(&json, &element); is_empty = false) {
        shred(list->children.at, element, inside, scratch);
        inside.repetition = inside.lists;
    }
    if (is_empty)
        add_null(list, at);
}

/* If a key occurs twice, the last value counts, as in other JSON readers. */
static void shred_members(column_type *parent, fp_text object, levels at, fp_buffer *scratch) {
    fp_json json = fp_json_of(object);
    size_t place = 0;
    fp_json_enter(&json, '{');
    for (fp_text key, value; fp_json_member(&json, &key, &value);) {
        column_type *member = find_or_add_member(parent, key, place, scratch);
        member->value = value;
        place = (size_t)(member - parent->children.at) + 1;
    }
    for (size_t i = 0; i < parent->children.count; i++) {
        column_type *member = &parent->children.at[i];
        shred(member, member->value, at, scratch);
        member->value.size = 0;
    }
}

static void shred(column_type *type, fp_text value, levels at, fp_buffer *scratch) {
    if (!value.size || value.data[0] == 'n') {
        add_null(type, at);
        return;
    }
    at.definition++;
    if (type->kind == KIND_LIST)
        shred_elements(type, value, at, scratch);
    else if (type->kind == KIND_STRUCT)
        shred_members(type, value, at, scratch);
    else
        add_value(type, value, at.repetition);
}

/* The record must have been seen in the first pass. */
static void shred_record(column_type *records, fp_text record, fp_buffer *scratch) {
    shred_members(records, record, (levels){0}, scratch);
}

/* A row group ends with the record that takes its JSON past GROUP_BYTES. */
enum { GROUP_BYTES = 8 << 20, READ_SIZE = 1 << 20 };

typedef struct {
    const fp_outlet *outlet;
    column_type records;
    fp_buffer scratch, pages;
    int64_t offset; /* in the file, of the next byte to write */
    int64_t rows, group_rows;
    size_t group_bytes;
    fp_buffer groups; /* the descriptions of the row groups, for the footer */
    size_t group_count;
} writing;

typedef bool line_handler(writing *w, fp_text line, fp_error *error);

static bool take_whole_lines(writing *w, fp_buffer *text, line_handler *take, fp_error *error) {
    fp_text rest = fp_buffer_text(text), line = rest;
    while (fp_text_split(&rest, '\n', &line) && rest.data)
        if (!take(w, line, error))
            return false;
    fp_buffer_drop_front(text, text->size - line.size);
    return true;
}

/* Not through an fp_stream, since records, unlike input rows, have no size limit. */
static bool each_line(writing *w, fp_source *lines, line_handler *take, fp_error *error) {
    fp_buffer text = {0};
    bool ok = true;
    for (int64_t position = 0; ok && position < lines->size;) {
        size_t wanted = FP_MAX(text.size, READ_SIZE);
        size_t got = fp_source_read(lines, position, fp_buffer_room(&text, wanted), wanted);
        position += (int64_t)got;
        text.size += got;
        if (got)
            ok = take_whole_lines(w, &text, take, error);
        else
            ok = fp_fatal(error, "cannot read the records again: %s",
                          lines->failure ? strerror(lines->failure) : "they are cut short");
    }
    fp_buffer_free(&text);
    return ok;
}

static bool infer_line(writing *w, fp_text line, fp_error *error) {
    return infer_from_line(&w->records, line, &w->scratch, error);
}

static bool write_pages(writing *w, fp_error *error) {
    fp_text bytes = fp_buffer_text(&w->pages);
    w->offset += (int64_t)bytes.size;
    w->pages.size = 0;
    return w->outlet->write(w->outlet->context, bytes, error);
}

static size_t count_leaves(const column_type *type) {
    size_t count = is_leaf(type);
    for (size_t i = 0; i < type->children.count; i++)
        count += count_leaves(&type->children.at[i]);
    return count;
}

static void put_chunks(writing *w, column_type *type) {
    if (is_leaf(type))
        fp_put_chunk(&type->chunk, w->offset + (int64_t)w->pages.size, &w->pages, &w->groups);
    for (size_t i = 0; i < type->children.count; i++)
        put_chunks(w, &type->children.at[i]);
}

static bool end_group(writing *w, fp_error *error) {
    if (!w->group_rows)
        return true;
    fp_struct_out group = {.out = &w->groups};
    fp_put_list_head(&group, FP_GROUP_COLUMNS, FP_THRIFT_STRUCT, count_leaves(&w->records));
    put_chunks(w, &w->records);
    fp_put_i64_field(&group, FP_GROUP_BYTES, (int64_t)w->pages.size);
    fp_put_i64_field(&group, FP_GROUP_ROWS, w->group_rows);
    fp_end_struct(&group);
    w->group_count++;
    w->rows += w->group_rows;
    w->group_rows = 0;
    w->group_bytes = 0;
    return write_pages(w, error);
}

/* A record counts for at least a byte for each column, since its missing columns take memory
 * too. */
static bool shred_line(writing *w, fp_text line, fp_error *error) {
    if (fp_text_starts(line, "["))
        return true;
    shred_record(&w->records, line, &w->scratch);
    w->group_rows++;
    w->group_bytes += FP_MAX(line.size, w->records.children.count);
    return w->group_bytes < GROUP_BYTES || end_group(w, error);
}

static void put_annotations(fp_struct_out *element, const column_type *type) {
    int converted = -1, logical = 0;
    if (type->kind == KIND_TEXT) {
        converted = FP_CONVERTED_UTF8;
        logical = FP_LOGICAL_STRING;
    } else if (type->kind == KIND_JSON) {
        converted = FP_CONVERTED_JSON;
        logical = FP_LOGICAL_JSON;
    } else if (type->kind == KIND_LIST) {
        converted = FP_CONVERTED_LIST;
        logical = FP_LOGICAL_LIST;
    } else if (type->kind == KIND_NULL) {
        logical = FP_LOGICAL_NULL;
    } else if (type->has_unsigned) {
        converted = FP_CONVERTED_UINT_64;
    }
    if (converted >= 0)
        fp_put_i32_field(element, FP_ELEMENT_CONVERTED, converted);
    if (!logical)
        return;
    fp_struct_out choice = fp_start_struct_field(element, FP_ELEMENT_LOGICAL);
    fp_struct_out chosen = fp_start_struct_field(&choice, logical);
    fp_end_struct(&chosen);
    fp_end_struct(&choice);
}

static void put_group_element(fp_buffer *out, fp_occurrence occurrence, const char *name,
                              size_t children) {
    fp_struct_out element = {.out = out};
    fp_put_i32_field(&element, FP_ELEMENT_OCCURRENCE, occurrence);
    fp_put_text_field(&element, FP_ELEMENT_NAME, fp_text_of(name));
    fp_put_i32_field(&element, FP_ELEMENT_CHILDREN, (int64_t)children);
    fp_end_struct(&element);
}

/* Appends the schema elements below `parent`, and returns their number. */
static size_t put_child_elements(fp_buffer *out, const column_type *parent) {
    size_t count = parent->children.count;
    for (size_t i = 0; i < parent->children.count; i++) {
        const column_type *type = &parent->children.at[i];
        fp_struct_out element = {.out = out};
        if (is_leaf(type))
            fp_put_i32_field(&element, FP_ELEMENT_TYPE, type->chunk.type);
        fp_put_i32_field(&element, FP_ELEMENT_OCCURRENCE, FP_OPTIONAL);
        fp_put_text_field(&element, FP_ELEMENT_NAME, fp_buffer_text(&type->name));
        if (!is_leaf(type))
            fp_put_i32_field(&element, FP_ELEMENT_CHILDREN, (int64_t)type->children.count);
        put_annotations(&element, type);
        fp_end_struct(&element);
        if (type->kind == KIND_LIST) {
            put_group_element(out, FP_REPEATED, "list", 1);
            count++;
        }
        count += put_child_elements(out, type);
    }
    return count;
}

/* The writer's name comes last, so that reading the file's end shows whether framepick wrote it. */
static bool write_footer(writing *w, fp_error *error) {
    fp_buffer *elements = &w->scratch, *out = &w->pages;
    elements->size = 0;
    put_group_element(elements, FP_REQUIRED, "schema", w->records.children.count);
    size_t element_count = 1 + put_child_elements(elements, &w->records);

    fp_struct_out footer = {.out = out};
    fp_put_i32_field(&footer, FP_FILE_VERSION, 1);
    fp_put_list_head(&footer, FP_FILE_SCHEMA, FP_THRIFT_STRUCT, element_count);
    fp_put_text(out, fp_buffer_text(elements));
    fp_put_i64_field(&footer, FP_FILE_ROWS, w->rows);
    fp_put_list_head(&footer, FP_FILE_GROUPS, FP_THRIFT_STRUCT, w->group_count);
    fp_put_text(out, fp_buffer_text(&w->groups));
    fp_put_text_field(&footer, FP_FILE_WRITER, fp_text_of(FP_PARQUET_WRITER));
    fp_end_struct(&footer);
    fp_put(out, &(uint32_t){htole32((uint32_t)out->size)}, sizeof(uint32_t));
    fp_put_string(out, FP_PARQUET_MAGIC);
    return write_pages(w, error);
}

static bool write_file(writing *w, fp_source *lines, fp_error *error) {
    if (!each_line(w, lines, infer_line, error) || !finish_types(&w->records, error))
        return false;
    start_all_chunks(&w->records);
    fp_put_string(&w->pages, FP_PARQUET_MAGIC);
    if (!write_pages(w, error) || !each_line(w, lines, shred_line, error))
        return false;
    return end_group(w, error) && write_footer(w, error);
}

bool fp_write_parquet(fp_source *lines, const fp_outlet *outlet, fp_error *error) {
    writing w = {.outlet = outlet};
    bool ok = write_file(&w, lines, error);
    free_type(&w.records);
    fp_buffer_free(&w.scratch);
    fp_buffer_free(&w.pages);
    fp_buffer_free(&w.groups);
    return ok;
}
