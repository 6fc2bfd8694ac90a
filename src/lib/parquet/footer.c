#include "lib/parquet/footer.h"

#include <stdlib.h>

#include "lib/io/file_type.h"
#include "lib/util/limits.h"

/* The file ends with the footer's size and the magic. */
enum { TAIL_SIZE = 4 + FP_PARQUET_MAGIC_SIZE };
static const int64_t most_rows = INT64_C(1) << 48;

static bool fail_as_damaged(fp_error *error) {
    return fp_fail(error, FP_CORRUPT, FP_DAMAGED_FOOTER);
}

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
            fp_thrift_keep(thrift, field, &numbers);
    }
    /* Some writers give 0 for a dictionary that there is not. */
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

/* A leaf outside any list has an entry for each row, and no leaf has fewer. */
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
            fp_thrift_keep(thrift, field, &numbers);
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
    group.end_row = file->rows += rows;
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
        return fp_schema_read(&file->schema, thrift, field.type, error);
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
        fp_thrift_keep(thrift, field, numbers);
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
