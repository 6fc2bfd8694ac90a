#include "lib/parquet/metadata.h"

#include <stdlib.h>

#include "lib/io/file_type.h"
#include "lib/parquet/thrift.h"
#include "lib/util/limits.h"

static bool fail_as_damaged(fp_error *error) {
    return fp_fail(error, FP_CORRUPT, "the Parquet footer is damaged");
}

/* The schema. */

enum { MILLI = 1000, MICRO = 1000000, NANO = 1000000000 };

static void take_converted_type(fp_node *node, int64_t converted) {
    static const struct {
        fp_meaning meaning;
        int64_t units_per_second;
    } types[] = {
        [FP_CONVERTED_UTF8] = {FP_AS_TEXT, 0},
        [FP_CONVERTED_MAP] = {FP_AS_MAP, 0},
        [FP_CONVERTED_MAP_KEY_VALUE] = {FP_AS_MAP, 0},
        [FP_CONVERTED_LIST] = {FP_AS_LIST, 0},
        [FP_CONVERTED_ENUM] = {FP_AS_TEXT, 0},
        [FP_CONVERTED_DECIMAL] = {FP_AS_DECIMAL, 0},
        [FP_CONVERTED_DATE] = {FP_AS_DATE, 0},
        [FP_CONVERTED_TIME_MILLIS] = {FP_AS_TIME, MILLI},
        [FP_CONVERTED_TIME_MICROS] = {FP_AS_TIME, MICRO},
        [FP_CONVERTED_TIMESTAMP_MILLIS] = {FP_AS_TIMESTAMP, MILLI},
        [FP_CONVERTED_TIMESTAMP_MICROS] = {FP_AS_TIMESTAMP, MICRO},
        [FP_CONVERTED_UINT_8] = {FP_AS_UNSIGNED, 0},
        [FP_CONVERTED_UINT_16] = {FP_AS_UNSIGNED, 0},
        [FP_CONVERTED_UINT_32] = {FP_AS_UNSIGNED, 0},
        [FP_CONVERTED_UINT_64] = {FP_AS_UNSIGNED, 0},
        [FP_CONVERTED_JSON] = {FP_AS_JSON_TEXT, 0},
    };
    if (converted < 0 || converted >= (int64_t)FP_COUNT(types))
        return;
    node->meaning = types[converted].meaning;
    node->units_per_second = types[converted].units_per_second;
    node->is_utc = true;
}

static void read_time_type(fp_node *node, fp_thrift *thrift, int type) {
    enum { IS_UTC = 1, UNIT = 2 };
    static const int64_t units[] = {0, MILLI, MICRO, NANO};
    fp_thrift_numbers numbers = {0};
    fp_thrift_enter_struct(thrift, type);
    for (fp_thrift_field field = {0}; fp_thrift_next(thrift, &field);) {
        if (field.id != UNIT) {
            fp_thrift_keep_number(thrift, field, &numbers);
            continue;
        }
        fp_thrift_enter_struct(thrift, field.type);
        for (fp_thrift_field unit = {0}; fp_thrift_next(thrift, &unit);) {
            node->units_per_second = unit.id < (int)FP_COUNT(units) ? units[unit.id] : 0;
            fp_thrift_skip(thrift, unit.type);
        }
    }
    node->is_utc = numbers.of[IS_UTC];
}

static void read_logical_type(fp_node *node, fp_thrift *thrift, int type) {
    enum { DECIMAL_SCALE = 1, INTEGER_IS_SIGNED = 2 };
    static const fp_meaning meanings[] = {
        [FP_LOGICAL_STRING] = FP_AS_TEXT,     [FP_LOGICAL_MAP] = FP_AS_MAP,
        [FP_LOGICAL_LIST] = FP_AS_LIST,       [FP_LOGICAL_ENUM] = FP_AS_TEXT,
        [FP_LOGICAL_DECIMAL] = FP_AS_DECIMAL, [FP_LOGICAL_DATE] = FP_AS_DATE,
        [FP_LOGICAL_TIME] = FP_AS_TIME,       [FP_LOGICAL_TIMESTAMP] = FP_AS_TIMESTAMP,
        [FP_LOGICAL_JSON] = FP_AS_JSON_TEXT,  [FP_LOGICAL_UUID] = FP_AS_UUID,
        [FP_LOGICAL_FLOAT16] = FP_AS_FLOAT16,
    };
    fp_thrift_enter_struct(thrift, type);
    for (fp_thrift_field field = {0}; fp_thrift_next(thrift, &field);) {
        node->meaning = field.id < (int)FP_COUNT(meanings) ? meanings[field.id] : FP_AS_STORED;
        if (node->meaning == FP_AS_TIME || node->meaning == FP_AS_TIMESTAMP) {
            read_time_type(node, thrift, field.type);
            continue;
        }
        fp_thrift_numbers numbers = fp_thrift_read_numbers(thrift, field.type);
        if (field.id == FP_LOGICAL_DECIMAL)
            node->scale = numbers.of[DECIMAL_SCALE];
        if (field.id == FP_LOGICAL_INTEGER && !numbers.of[INTEGER_IS_SIGNED])
            node->meaning = FP_AS_UNSIGNED;
    }
}

static bool meaning_fits_type(const fp_node *leaf) {
    enum { UUID_SIZE = 16, FLOAT16_SIZE = 2, LARGEST_SCALE = 80 };
    bool is_integer = leaf->type == FP_PHYSICAL_INT32 || leaf->type == FP_PHYSICAL_INT64;
    bool is_bytes = leaf->type >= FP_PHYSICAL_BYTES;
    switch (leaf->meaning) {
    case FP_AS_TEXT:
    case FP_AS_JSON_TEXT:
        return is_bytes;
    case FP_AS_UUID:
        return leaf->width == UUID_SIZE;
    case FP_AS_FLOAT16:
        return leaf->width == FLOAT16_SIZE;
    case FP_AS_UNSIGNED:
        return is_integer;
    case FP_AS_DECIMAL:
        return (is_integer || is_bytes) && leaf->scale >= 0 && leaf->scale <= LARGEST_SCALE;
    case FP_AS_DATE:
        return leaf->type == FP_PHYSICAL_INT32;
    case FP_AS_TIME:
    case FP_AS_TIMESTAMP:
        return is_integer && leaf->units_per_second;
    default:
        return leaf->meaning == FP_AS_STORED;
    }
}

static bool make_leaf(fp_node *node, int64_t type, int64_t fixed_width) {
    static const size_t widths[] = {
        [FP_PHYSICAL_BOOLEAN] = 1, [FP_PHYSICAL_INT32] = 4, [FP_PHYSICAL_INT64] = 8,
        [FP_PHYSICAL_INT96] = 12,  [FP_PHYSICAL_FLOAT] = 4, [FP_PHYSICAL_DOUBLE] = 8,
        [FP_PHYSICAL_BYTES] = 0,
    };
    bool is_fixed = type == FP_PHYSICAL_FIXED_BYTES;
    if (type < 0 || type > FP_PHYSICAL_FIXED_BYTES)
        return false;
    if (is_fixed && (fixed_width < 1 || fixed_width > INT32_MAX))
        return false;
    node->is_leaf = true;
    node->type = (fp_physical_type)type;
    node->width = is_fixed ? (size_t)fixed_width : widths[type];
    return meaning_fits_type(node);
}

/* An element may have both a converted and a logical type. The logical one comes later, and
 * wins. */
static bool read_element(fp_node *node, fp_thrift *thrift) {
    fp_thrift_numbers numbers = {0};
    *node = (fp_node){.name = {"", 0}};
    for (fp_thrift_field field = {0}; fp_thrift_next(thrift, &field);) {
        if (field.id == FP_ELEMENT_NAME)
            node->name = fp_thrift_text(thrift, field.type);
        else if (field.id == FP_ELEMENT_LOGICAL)
            read_logical_type(node, thrift, field.type);
        else
            fp_thrift_keep_number(thrift, field, &numbers);
        if (field.id == FP_ELEMENT_CONVERTED)
            take_converted_type(node, numbers.of[field.id]);
        if (field.id == FP_ELEMENT_SCALE)
            node->scale = numbers.of[field.id];
    }
    int64_t occurrence = numbers.of[FP_ELEMENT_OCCURRENCE];
    int64_t children = numbers.of[FP_ELEMENT_CHILDREN];
    if (thrift->has_failed || occurrence < 0 || occurrence > FP_REPEATED || children < 0)
        return false;
    if (!fp_is_utf8(node->name) || memchr(node->name.data, '\0', node->name.size))
        return false;
    node->occurrence = (fp_occurrence)occurrence;
    node->child_count = (size_t)children;
    if (children || !numbers.has[FP_ELEMENT_TYPE])
        return true;
    return make_leaf(node, numbers.of[FP_ELEMENT_TYPE], numbers.of[FP_ELEMENT_WIDTH]);
}

/* Works out the levels of the nodes below `parent`, the leaves' indices, and every span. */
static bool link_children(fp_schema *schema, fp_node *parent, int depth, fp_error *error) {
    if (depth > FP_MAX_PARQUET_NESTING)
        return fp_fail(error, FP_UNSUPPORTED, "its columns are nested past the limit of %d levels",
                       FP_MAX_PARQUET_NESTING);
    parent->span = 1;
    if (parent->is_leaf)
        parent->leaf = schema->leaf_count++;
    for (size_t i = 0; i < parent->child_count; i++) {
        fp_node *child = parent + parent->span;
        if (child == schema->at + schema->count)
            return fail_as_damaged(error);
        child->definition = parent->definition + (child->occurrence != FP_REQUIRED);
        child->repetition = parent->repetition + (child->occurrence == FP_REPEATED);
        if (!link_children(schema, child, depth + 1, error))
            return false;
        parent->span += child->span;
    }
    return true;
}

/* Fills an empty schema from the footer's list of elements. */
static bool read_schema(fp_schema *schema, fp_thrift *thrift, int type, fp_error *error) {
    size_t count = fp_thrift_enter_structs(thrift, type);
    if (count > FP_MAX_PARQUET_NODES)
        return fp_fail(error, FP_UNSUPPORTED, "its schema is past the limit of %d fields",
                       FP_MAX_PARQUET_NODES);
    if (!count || schema->count)
        return fail_as_damaged(error);
    if (!FP_TRY_RESERVE(schema, count))
        return fp_out_of_memory(error);
    while (schema->count < count)
        if (!read_element(&schema->at[schema->count++], thrift))
            return fail_as_damaged(error);
    if (!link_children(schema, schema->at, 0, error))
        return false;
    if (schema->at->is_leaf || schema->at->span != count)
        return fail_as_damaged(error);
    return true;
}

const fp_node *fp_node_child(const fp_node *parent, fp_text name) {
    FP_EACH_CHILD (child, parent)
        if (fp_text_equal(child->name, name))
            return child;
    return NULL;
}

bool fp_node_is_binary(const fp_node *node) {
    return node->is_leaf && node->type >= FP_PHYSICAL_BYTES && node->meaning == FP_AS_STORED;
}

const fp_node *fp_node_file_bytes(const fp_node *column) {
    const fp_node *leaf = column->is_leaf ? column : fp_node_child(column, fp_text_of("bytes"));
    bool holds_files = leaf && fp_node_is_binary(leaf) && leaf->type == FP_PHYSICAL_BYTES;
    return holds_files && !leaf->repetition ? leaf : NULL;
}

/* The footer and its row groups. */

/* The file ends with the footer's size and the magic. */
enum { TAIL_SIZE = 4 + FP_PARQUET_MAGIC_SIZE };
static const int64_t most_rows = INT64_C(1) << 48;

static bool fail_as_encrypted(fp_error *error) {
    return fp_fail(error, FP_UNSUPPORTED, "the Parquet file is encrypted");
}

static void read_chunk(fp_thrift *thrift, int type, fp_chunk *chunk) {
    fp_thrift_numbers numbers = {0}, statistics = {0};
    fp_thrift_enter_struct(thrift, type);
    for (fp_thrift_field field = {0}; fp_thrift_next(thrift, &field);) {
        if (field.id == FP_CHUNK_STATISTICS)
            statistics = fp_thrift_read_numbers(thrift, field.type);
        else
            fp_thrift_keep_number(thrift, field, &numbers);
    }
    /* Some writers give an offset of 0 when there is no dictionary. */
    int64_t data = numbers.of[FP_CHUNK_DATA_OFFSET];
    int64_t dictionary = numbers.of[FP_CHUNK_DICTIONARY_OFFSET];
    *chunk = (fp_chunk){
        .start = dictionary > 0 && dictionary < data ? dictionary : data,
        .entries = numbers.of[FP_CHUNK_ENTRIES],
        .codec = (int)numbers.of[FP_CHUNK_CODEC],
        .has_no_nulls = statistics.has[FP_STATISTICS_NULLS] && !statistics.of[FP_STATISTICS_NULLS],
    };
}

static bool read_column(fp_parquet *file, fp_thrift *thrift, fp_error *error) {
    fp_chunk chunk = {.entries = -1};
    for (fp_thrift_field field = {0}; fp_thrift_next(thrift, &field);) {
        if (field.id == FP_COLUMN_CHUNK)
            read_chunk(thrift, field.type, &chunk);
        else if (field.id != FP_COLUMN_FILE)
            fp_thrift_skip(thrift, field.type);
        else if (fp_thrift_text(thrift, field.type).size)
            return fp_fail(error, FP_UNSUPPORTED,
                           "it only describes other Parquet files: name those instead");
    }
    if (chunk.entries < 0 || chunk.start < 0 || chunk.start > file->source->size)
        return fail_as_damaged(error);
    if (!FP_TRY_RESERVE(&file->chunks, 1))
        return fp_out_of_memory(error);
    file->chunks.at[file->chunks.count++] = chunk;
    return true;
}

/* A leaf outside any list has exactly one entry for each row, and a leaf in a list at least one. */
static bool has_entries_for_rows(const fp_parquet *file, const fp_row_group *group) {
    const fp_schema *schema = &file->schema;
    int64_t rows = group->end_row - group->first_row;
    if (file->chunks.count - group->first_chunk != schema->leaf_count || !schema->leaf_count)
        return false;
    for (const fp_node *node = schema->at; node < schema->at + schema->count; node++) {
        int64_t entries = node->is_leaf ? fp_parquet_chunk(file, group, node)->entries : rows;
        if (entries < rows || (entries > rows && !node->repetition))
            return false;
    }
    return true;
}

static bool read_group(fp_parquet *file, fp_thrift *thrift, fp_error *error) {
    fp_row_group group = {.first_row = file->rows, .first_chunk = file->chunks.count};
    fp_thrift_numbers numbers = {0};
    for (fp_thrift_field field = {0}; fp_thrift_next(thrift, &field);) {
        if (field.id != FP_GROUP_COLUMNS) {
            fp_thrift_keep_number(thrift, field, &numbers);
            continue;
        }
        for (size_t left = fp_thrift_enter_structs(thrift, field.type); left; left--)
            if (!read_column(file, thrift, error))
                return false;
    }
    int64_t rows = numbers.of[FP_GROUP_ROWS];
    if (rows < 0 || rows > most_rows - file->rows)
        return fail_as_damaged(error);
    if (!rows)
        return true;
    file->rows += rows;
    group.end_row = file->rows;
    if (!has_entries_for_rows(file, &group))
        return fail_as_damaged(error);
    if (!FP_TRY_RESERVE(&file->groups, 1))
        return fp_out_of_memory(error);
    file->groups.at[file->groups.count++] = group;
    return true;
}

static bool read_field(fp_parquet *file, fp_thrift *thrift, fp_thrift_field field,
                       fp_thrift_numbers *numbers, fp_error *error) {
    switch (field.id) {
    case FP_FILE_SCHEMA:
        return read_schema(&file->schema, thrift, field.type, error);
    case FP_FILE_GROUPS:
        for (size_t left = fp_thrift_enter_structs(thrift, field.type); left; left--)
            if (!read_group(file, thrift, error))
                return false;
        return true;
    case FP_FILE_WRITER:
        file->is_ours = fp_text_is(fp_thrift_text(thrift, field.type), FP_PARQUET_WRITER);
        return true;
    case FP_FILE_ENCRYPTION:
        return fail_as_encrypted(error);
    default:
        fp_thrift_keep_number(thrift, field, numbers);
        return true;
    }
}

static bool parse_footer(fp_parquet *file, fp_error *error) {
    fp_thrift thrift = {.rest = {file->footer.at, file->footer.count}};
    fp_thrift_numbers numbers = {0};
    for (fp_thrift_field field = {0}; fp_thrift_next(&thrift, &field);)
        if (!read_field(file, &thrift, field, &numbers, error))
            return false;
    if (thrift.has_failed || !file->schema.count || numbers.of[FP_FILE_ROWS] > file->rows)
        return fail_as_damaged(error);
    return true;
}

static bool fail_without_footer(fp_source *source, fp_error *error) {
    char bytes[64];
    fp_text head = {bytes, fp_source_read(source, 0, bytes, sizeof bytes)};
    if (source->failure)
        return fp_fail_to_read(source, error);
    if (fp_starts_as_parquet(head))
        return fp_fail(error, FP_CORRUPT, "the Parquet file is truncated: it has no footer");
    if (fp_is_lfs_pointer(head))
        return fp_fail(error, FP_NOT_VIDEO, "a Git LFS pointer, not the file: run git lfs pull");
    return fp_fail(error, FP_NOT_VIDEO, head.size ? "not a Parquet file" : "the file is empty");
}

static bool read_footer(fp_parquet *file, fp_error *error) {
    fp_source *source = file->source;
    uint8_t tail[TAIL_SIZE] = {0};
    int64_t end = source->size - TAIL_SIZE;
    if (end >= FP_PARQUET_MAGIC_SIZE)
        fp_source_read(source, end, tail, sizeof tail);
    if (fp_tag(FP_ENCRYPTED_PARQUET_MAGIC) == fp_be32(tail + 4))
        return fail_as_encrypted(error);
    if (fp_tag(FP_PARQUET_MAGIC) != fp_be32(tail + 4))
        return fail_without_footer(source, error);

    uint32_t size = fp_le32(tail);
    if (size > end - FP_PARQUET_MAGIC_SIZE)
        return fail_as_damaged(error);
    if (size > FP_MAX_PARQUET_FOOTER_BYTES)
        return fp_fail(error, FP_UNSUPPORTED, "the Parquet footer is past the limit of %d MiB",
                       FP_MAX_PARQUET_FOOTER_BYTES >> 20);
    if (!FP_TRY_RESERVE(&file->footer, size))
        return fp_out_of_memory(error);
    file->footer.count = fp_source_read(source, end - size, file->footer.at, size);
    return !source->failure || fp_fail_to_read(source, error);
}

bool fp_parquet_open(fp_parquet *file, fp_source *source, fp_error *error) {
    *file = (fp_parquet){.source = source};
    return read_footer(file, error) && parse_footer(file, error);
}

static int compare_row_to_group(const void *key, const void *element) {
    int64_t row = *(const int64_t *)key;
    const fp_row_group *group = element;
    return (row >= group->end_row) - (row < group->first_row);
}

const fp_row_group *fp_parquet_group_of(const fp_parquet *file, int64_t row) {
    return bsearch(&row, file->groups.at, file->groups.count, sizeof *file->groups.at,
                   compare_row_to_group);
}

void fp_parquet_close(fp_parquet *file) {
    free(file->footer.at);
    free(file->schema.at);
    free(file->groups.at);
    free(file->chunks.at);
    *file = (fp_parquet){0};
}
