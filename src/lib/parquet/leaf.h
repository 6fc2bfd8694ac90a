/* Reads one leaf of a Parquet file as a series of entries (see metadata.h), across its pages and
 * row groups. Seek to a row, then for each entry peek at its levels and take its value. A cell
 * reader on top of that opens binary values as sources. */
#ifndef FP_PARQUET_LEAF_H
#define FP_PARQUET_LEAF_H

#include "lib/parquet/metadata.h"
#include "lib/parquet/values.h"

/* Set the first two members and zero the rest. It must not move. */
typedef struct {
    const fp_parquet *file;
    const fp_node *leaf;

    bool has_entry;                  /* the next entry has been peeked at */
    uint32_t repetition, definition; /* that entry's levels */
    int64_t row;                     /* the next row to start */

    const fp_row_group *group;           /* NULL before the first seek */
    int64_t next_header;                 /* the position of the next page's header */
    int64_t left_in_chunk, left_in_page; /* entries in the later pages, and in the current one */
    int64_t page_end_row;                /* the first row after the current page; 0 if unknown */
    bool has_dictionary;
    fp_page dictionary, page;
    fp_byte_array levels;
    fp_rle repetitions, definitions;
    fp_values values;
} fp_leaf_reader;

/* Moves to a row's first entry, and peeks at it. Seeking forward reads only the headers of the
 * pages in between, unless the leaf is in a list. */
bool fp_leaf_seek(fp_leaf_reader *reader, int64_t row, fp_error *error);

/* The slow part of fp_leaf_peek. */
bool fp_leaf_enter_page(fp_leaf_reader *reader, fp_error *error);

/* Whether the row group has more entries. */
static inline bool fp_leaf_has_more(const fp_leaf_reader *reader) {
    return reader->has_entry || reader->left_in_page || reader->left_in_chunk;
}

/* Reads the next entry's levels. */
static inline bool fp_leaf_peek(fp_leaf_reader *reader, fp_error *error) {
    const fp_node *leaf = reader->leaf;
    if (reader->has_entry)
        return true;
    if (!reader->left_in_page && !fp_leaf_enter_page(reader, error))
        return false;
    if (leaf->repetition && !fp_rle_next(&reader->repetitions, &reader->repetition))
        return fp_fail_on_page(error);
    if (leaf->definition && !fp_rle_next(&reader->definitions, &reader->definition))
        return fp_fail_on_page(error);
    if (reader->definition > (uint32_t)leaf->definition)
        return fp_fail_on_page(error);
    reader->left_in_page--;
    reader->has_entry = true;
    return true;
}

static inline bool fp_leaf_has_value(const fp_leaf_reader *reader) {
    return reader->definition == (uint32_t)reader->leaf->definition;
}

/* Moves past the entry that was peeked at, and sets *value if the entry has one. */
static inline bool fp_leaf_take(fp_leaf_reader *reader, fp_stored_value *value, fp_error *error) {
    reader->has_entry = false;
    reader->row += !reader->repetition;
    return !fp_leaf_has_value(reader) || fp_values_next(&reader->values, value, error);
}

/* A fast peek and take for the commonest entry of a leaf outside any list: one in the middle of a
 * run of non-null values from the dictionary. Sets *index to its index in the dictionary. For any
 * other entry it returns false and consumes nothing. */
static inline bool fp_leaf_take_dictionary_index(fp_leaf_reader *reader, uint32_t *index) {
    fp_rle *definitions = &reader->definitions, *indices = &reader->values.runs;
    uint32_t definition = (uint32_t)reader->leaf->definition;
    bool has_value = !definition || (definitions->left && !definitions->is_packed &&
                                     definitions->repeated == definition);
    if (reader->has_entry || !reader->left_in_page || !has_value)
        return false;
    if (!reader->values.dictionary || !indices->left)
        return false;
    definitions->left -= definition > 0;
    reader->left_in_page--;
    reader->row++;
    return fp_rle_next(indices, index);
}

/* Call this after reading a row or one of its values has failed. It skips the rows that share the
 * damage, which are those of the page or else of the row group, and returns the first row after
 * them. `in_dictionary` says that the damage was in the dictionary. */
int64_t fp_leaf_skip_damage(fp_leaf_reader *reader, int64_t row, bool in_dictionary);

void fp_leaf_free(fp_leaf_reader *reader);

/* Set the reader's `file` and `leaf`, and zero the rest. It must not move. Free its `reader`. */
typedef struct {
    fp_leaf_reader reader;
    fp_source decoded; /* holds a value that does not lie in its page */
    fp_source cell;    /* the latest cell; closed if there is none */
    int64_t row;       /* of that cell */
} fp_cell_reader;

/* Opens the file that a binary column holds in a row, which must exist. The source is valid until
 * the next call. */
bool fp_cell_open(fp_cell_reader *cells, int64_t row, fp_source *cell, fp_error *error);

#endif
