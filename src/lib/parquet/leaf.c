#include "lib/parquet/leaf.h"

#include <stdlib.h>

#include "lib/io/source.h"
#include "lib/parquet/page.h"
#include "lib/util/limits.h"

static const fp_chunk *chunk_of(const fp_leaf_reader *reader) {
    return fp_parquet_chunk(reader->file, reader->group, reader->leaf);
}

static bool take_dictionary(fp_leaf_reader *reader, const fp_page_header *header, fp_error *error) {
    if (header->encoding != FP_ENCODING_PLAIN && header->encoding != FP_ENCODING_PLAIN_DICTIONARY)
        return fp_fail_on_encoding(header->encoding, error);
    fp_page_start(&reader->dictionary, reader->file->source, header, chunk_of(reader)->codec);
    reader->has_dictionary = true;
    return true;
}

/* Reads the header of the next data page that has entries, and notes any dictionary page before
 * it. */
static bool find_page(fp_leaf_reader *reader, fp_page_header *header, fp_error *error) {
    reader->page_end_row = 0;
    if (!reader->left_in_chunk)
        return fp_fail(error, FP_CORRUPT, "it ends before its row group does");
    for (bool is_data = false; !is_data || !header->entries;) {
        if (!fp_page_header_read(reader->file->source, reader->next_header, header, error))
            return false;
        reader->next_header = header->end;
        is_data = header->type == FP_DATA_PAGE || header->type == FP_DATA_PAGE_V2;
        if (header->type == FP_DICTIONARY_PAGE && !take_dictionary(reader, header, error))
            return false;
    }
    if (header->entries > reader->left_in_chunk)
        return fp_fail(error, FP_CORRUPT, "a page has more values than its column");
    reader->left_in_chunk -= header->entries;
    if (!reader->leaf->repetition)
        reader->page_end_row = reader->row + header->entries;
    return true;
}

/* Makes `levels` longer by `size` bytes, for the caller to fill. */
static bool extend_levels(fp_leaf_reader *reader, size_t size, fp_error *error) {
    if (size > FP_MAX_PAGE_BYTES || (int64_t)size > reader->page.header.size)
        return fp_fail_on_page(error);
    if (!FP_TRY_RESERVE(&reader->levels, size))
        return fp_out_of_memory(error);
    reader->levels.count += size;
    return true;
}

/* Appends the levels that lie at the page's `first_value`, and moves `first_value` past them. */
static bool read_v1_levels(fp_leaf_reader *reader, int encoding, fp_error *error) {
    fp_page *page = &reader->page;
    uint8_t length[FP_PARQUET_LENGTH_SIZE];
    if (encoding != FP_ENCODING_RLE)
        return fp_fail_on_encoding(encoding, error);
    if (!fp_page_read(page, page->first_value, length, sizeof length, error))
        return false;
    size_t size = fp_le32(length), start = reader->levels.count;
    int64_t position = page->first_value + FP_PARQUET_LENGTH_SIZE;
    page->first_value = position + (int64_t)size;
    if (!extend_levels(reader, size, error))
        return false;
    return fp_page_read(page, position, reader->levels.at + start, size, error);
}

static bool read_v2_levels(fp_leaf_reader *reader, fp_error *error) {
    const fp_page_header *header = &reader->page.header;
    fp_source *file = reader->file->source;
    size_t size = (size_t)(header->repetition_bytes + header->definition_bytes);
    if (!extend_levels(reader, size, error))
        return false;
    if (fp_source_read(file, header->start, reader->levels.at, size) == size)
        return true;
    return file->failure ? fp_fail_to_read(file, error) : fp_fail_on_page(error);
}

/* Fills `levels` with *repetition_bytes of repetition levels, followed by the definition levels. */
static bool read_levels(fp_leaf_reader *reader, size_t *repetition_bytes, fp_error *error) {
    const fp_page_header *header = &reader->page.header;
    reader->levels.count = 0;
    reader->page.first_value = 0;
    *repetition_bytes = (size_t)header->repetition_bytes;
    if (header->type == FP_DATA_PAGE_V2)
        return read_v2_levels(reader, error);
    if (reader->leaf->repetition && !read_v1_levels(reader, header->repetition_encoding, error))
        return false;
    *repetition_bytes = reader->levels.count;
    return !reader->leaf->definition || read_v1_levels(reader, header->definition_encoding, error);
}

static bool open_page(fp_leaf_reader *reader, const fp_page_header *header, fp_error *error) {
    const fp_node *leaf = reader->leaf;
    fp_page *page = &reader->page;
    size_t repetition_bytes;
    fp_page_start(page, reader->file->source, header, chunk_of(reader)->codec);
    bool is_read_in_place = fp_node_is_binary(leaf);
    if (!is_read_in_place && !fp_page_load(page, error))
        return false;
    if (!read_levels(reader, &repetition_bytes, error))
        return false;

    fp_bytes levels = {reader->levels.at, reader->levels.count};
    reader->repetitions = (fp_rle){.rest = {levels.data, repetition_bytes},
                                   .width = fp_bit_width((uint64_t)leaf->repetition)};
    reader->definitions = (fp_rle){.rest = fp_bytes_after(levels, repetition_bytes),
                                   .width = fp_bit_width((uint64_t)leaf->definition)};
    reader->left_in_page = header->entries;
    fp_page *dictionary = reader->has_dictionary ? &reader->dictionary : NULL;
    return fp_values_start(&reader->values, leaf, page, dictionary, error);
}

bool fp_leaf_enter_page(fp_leaf_reader *reader, fp_error *error) {
    fp_page_header header;
    return find_page(reader, &header, error) && open_page(reader, &header, error);
}

static bool start_chunk(fp_leaf_reader *reader, const fp_row_group *group, fp_error *error) {
    if (!fp_check_page_codec(fp_parquet_chunk(reader->file, group, reader->leaf)->codec, error)) {
        reader->group = NULL;
        return false;
    }
    reader->group = group;
    reader->row = group->first_row;
    reader->next_header = chunk_of(reader)->start;
    reader->left_in_chunk = chunk_of(reader)->entries;
    reader->left_in_page = reader->page_end_row = 0;
    reader->has_entry = reader->has_dictionary = false;
    return true;
}

static void leave_page(fp_leaf_reader *reader) {
    reader->row = reader->page_end_row;
    reader->left_in_page = 0;
    reader->has_entry = false;
}

/* Moves to the page that holds `row`. Only for a leaf outside any list, where each entry is a
 * row. */
static bool skip_pages(fp_leaf_reader *reader, int64_t row, fp_error *error) {
    if (reader->page_end_row > row)
        return true;
    fp_page_header header;
    do {
        if (reader->page_end_row)
            leave_page(reader);
        if (!find_page(reader, &header, error))
            return false;
    } while (reader->page_end_row <= row);
    return open_page(reader, &header, error);
}

bool fp_leaf_seek(fp_leaf_reader *reader, int64_t row, fp_error *error) {
    enum { ENTRIES_PER_HEARTBEAT = 1 << 16 };
    const fp_row_group *group = fp_parquet_group_of(reader->file, row);
    if ((group != reader->group || row < reader->row) && !start_chunk(reader, group, error))
        return false;
    if (!reader->leaf->repetition && !skip_pages(reader, row, error))
        return false;
    for (uint64_t skipped = 1;; skipped++) {
        fp_stored_value ignored;
        if (!fp_leaf_peek(reader, error))
            return false;
        if (reader->row == row && !reader->repetition)
            return true;
        if (!fp_leaf_take(reader, &ignored, error))
            return false;
        if (skipped % ENTRIES_PER_HEARTBEAT == 0)
            fp_source_beat(reader->file->source);
    }
}

/* Skips the rest of a damaged page of a list. Such a page does not say how many rows it holds, so
 * the rows of the later pages are counted instead. */
static bool leave_list_page(fp_leaf_reader *reader, int64_t group_end) {
    int64_t next_header = reader->next_header, left_in_chunk = reader->left_in_chunk;
    int64_t later_rows = 0;
    fp_error ignored;
    reader->left_in_page = 0;
    for (reader->has_entry = false; fp_leaf_has_more(reader); reader->has_entry = false) {
        if (!fp_leaf_peek(reader, &ignored))
            return false;
        later_rows += !reader->repetition;
    }
    reader->next_header = next_header;
    reader->left_in_chunk = left_in_chunk;
    reader->row = group_end - later_rows;
    return true;
}

int64_t fp_leaf_skip_damage(fp_leaf_reader *reader, int64_t row, bool in_dictionary) {
    const fp_row_group *group = fp_parquet_group_of(reader->file, row);
    int64_t group_end = group->end_row;
    bool costs_one_page = reader->group == group && !in_dictionary;
    if (costs_one_page && reader->page_end_row > row) {
        leave_page(reader);
        return reader->row;
    }
    bool costs_list_page = costs_one_page && reader->leaf->repetition;
    if (costs_list_page && leave_list_page(reader, group_end) && reader->row > row)
        return reader->row;
    reader->group = NULL;
    return group_end;
}

void fp_leaf_free(fp_leaf_reader *reader) {
    fp_page_free(&reader->dictionary);
    fp_page_free(&reader->page);
    free(reader->levels.at);
    free(reader->values.built.at);
}

/* Cells as sources. */

static bool find_bytes(fp_cell_reader *cells, const fp_stored_value *value, fp_error *error) {
    if (!value->page) {
        cells->decoded = fp_source_of_memory(value->bytes.data, value->bytes.size);
        cells->cell = fp_source_slice(&cells->decoded, 0, cells->decoded.size);
        return true;
    }
    fp_range range;
    if (!fp_stored_value_range(value, cells->reader.leaf, &range, error))
        return false;
    cells->cell = fp_source_slice(&value->page->plain, range.start, range.end - range.start);
    return true;
}

/* Leaves `cell` closed if the row is null. */
static bool read_cell(fp_cell_reader *cells, int64_t row, fp_error *error) {
    fp_leaf_reader *reader = &cells->reader;
    fp_stored_value value = {0};
    fp_source_close(&cells->cell);
    cells->row = row;
    if (!fp_leaf_seek(reader, row, error) || !fp_leaf_take(reader, &value, error))
        return false;
    if (!fp_leaf_has_value(reader))
        return true;
    return find_bytes(cells, &value, error);
}

bool fp_cell_open(fp_cell_reader *cells, int64_t row, fp_source *cell, fp_error *error) {
    bool is_open = cells->cell.storage && cells->row == row;
    if (!is_open && !read_cell(cells, row, error)) {
        fp_leaf_skip_damage(&cells->reader, row, false);
        return fp_fail_in(error, "column '%.*s'", FP_SHOW(cells->reader.leaf->name));
    }
    if (!cells->cell.storage)
        return fp_fail(error, FP_NOT_VIDEO, "the cell is null");

    const fp_source *file = cells->reader.file->source;
    const int64_t numbers[] = {(int64_t)file->version, (int64_t)cells->reader.leaf->leaf, row};
    *cell = cells->cell;
    cell->version = file->version ? fp_version_from(numbers, FP_COUNT(numbers)) : 0;
    cell->identity = file->identity;
    cell->heartbeat = file->heartbeat;
    cell->excludes_stills = true;
    return true;
}
