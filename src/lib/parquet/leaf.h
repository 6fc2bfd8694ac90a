/* One leaf of a Parquet file as a series of entries. An entry has a repetition level, which is 0
 * where it starts a row; a definition level; and, where that is the leaf's own, a value. */
#ifndef FP_PARQUET_LEAF_H
#define FP_PARQUET_LEAF_H

#include "lib/parquet/metadata.h"
#include "lib/parquet/values.h"

/* Start with the first two set and the rest zeroed. It must not move. */
typedef struct {
    const fp_parquet *file;
    const fp_node *leaf;

    /* The next entry's, once it has been peeked at. */
    bool has_entry;
    uint32_t repetition, definition;
    int64_t row; /* the next one to start */

    const fp_row_group *group; /* NULL before the first seek */
    int64_t next_header, left_in_chunk, left_in_page;
    int64_t page_end_row; /* where the current page's rows end, if that is known; else 0 */
    bool has_dictionary;
    fp_page dictionary, page;
    fp_byte_array levels;
    fp_runs repetitions, definitions;
    fp_values values;
} fp_leaf_reader;

/* Makes a row's first entry the next one. Going forward costs only the pages' headers, unless the
 * leaf is in a list. */
bool fp_leaf_seek(fp_leaf_reader *reader, int64_t row, fp_error *error);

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
    if (leaf->repetition && !fp_runs_next(&reader->repetitions, &reader->repetition))
        return fp_fail_on_page(error);
    if (leaf->definition && !fp_runs_next(&reader->definitions, &reader->definition))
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

/* Moves past the entry that was peeked at, and gives its value if it has one. */
static inline bool fp_leaf_take(fp_leaf_reader *reader, fp_stored_value *value, fp_error *error) {
    reader->has_entry = false;
    reader->row += !reader->repetition;
    return !fp_leaf_has_value(reader) || fp_values_next(&reader->values, value, error);
}

/* Peeks and takes in one, for the usual entry of a leaf outside any list: amid a run of values from
 * the dictionary. Gives its place there, or else returns false and leaves the entry. */
static inline bool fp_leaf_take_usual(fp_leaf_reader *reader, uint32_t *place) {
    fp_runs *definitions = &reader->definitions, *places = &reader->values.runs;
    uint32_t definition = (uint32_t)reader->leaf->definition;
    bool has_value = !definition || (definitions->left && !definitions->is_packed &&
                                     definitions->repeated == definition);
    if (reader->has_entry || !reader->left_in_page || !has_value)
        return false;
    if (!reader->values.dictionary || !places->left)
        return false;
    definitions->left -= definition > 0;
    reader->left_in_page--;
    reader->row++;
    return fp_runs_next(places, place);
}

/* After a failure at a row, of the reader or of one of its values: gives up the rows that share the
 * fault, and returns the first one after them. `in_dictionary` says where a value's fault was. */
int64_t fp_leaf_give_up(fp_leaf_reader *reader, int64_t row, bool in_dictionary);

void fp_leaf_free(fp_leaf_reader *reader);

/* The file that one cell of a binary column holds, as bytes to read. */

/* Start with the reader's `file` and `leaf` set and the rest zeroed. It must not move. */
typedef struct {
    fp_leaf_reader reader;
    fp_source decoded; /* a value that does not lie in its page */
    fp_source cell;    /* the latest one; closed where there is none */
    int64_t row;       /* of that */
} fp_cell_reader;

/* For a row that the file has. The source is valid until the next call. */
bool fp_cell_open(fp_cell_reader *cells, int64_t row, fp_source *cell, fp_error *error);

#endif
