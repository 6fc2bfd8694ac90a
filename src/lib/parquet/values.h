/* Parquet's two ways of packing whole numbers into bits, read one number at a time. They are those
 * of Encodings.md, in apache/parquet-format. */
#ifndef FP_PARQUET_VALUES_H
#define FP_PARQUET_VALUES_H

#include <endian.h>

#include "lib/parquet/metadata.h"
#include "lib/parquet/page.h"
#include "lib/util/bytes.h"

/* `width` bits, up to 56, from bit `first` of the bytes. Those past their end are 0. */
static inline uint64_t fp_bits_at(fp_bytes bytes, uint64_t first, int width) {
    uint64_t word = 0;
    fp_bytes rest = fp_bytes_after(bytes, first / 8);
    if (rest.size >= sizeof word)
        memcpy(&word, rest.data, sizeof word);
    else if (rest.size)
        memcpy(&word, rest.data, rest.size);
    return le64toh(word) >> first % 8 & ((UINT64_C(1) << width) - 1);
}

/* Runs of one number, and runs of packed ones: levels, booleans and places in a dictionary.
 * Start with the first two set and the rest zeroed. */
typedef struct {
    fp_bytes rest;
    int width; /* up to 32 */

    uint64_t left; /* in the current run */
    bool is_packed;
    uint32_t repeated;
    fp_bytes packed;
    uint64_t bit;
} fp_runs;

bool fp_runs_start_next(fp_runs *runs);

/* False where there is none. */
static inline bool fp_runs_next(fp_runs *runs, uint32_t *number) {
    if (!runs->left && !fp_runs_start_next(runs))
        return false;
    runs->left--;
    *number = runs->repeated;
    if (runs->is_packed) {
        *number = (uint32_t)fp_bits_at(runs->packed, runs->bit, runs->width);
        runs->bit += (uint64_t)runs->width;
    }
    return true;
}

/* Each number as its difference from the one before. */
typedef struct {
    fp_bytes rest;
    uint64_t miniblocks, miniblock_size; /* in each block; in numbers */
    uint64_t left;
    bool has_begun;
    uint64_t latest, least_step;
    fp_bytes widths; /* of the block's miniblocks to come */
    uint64_t left_in_miniblock;
    int width;
    fp_bytes packed;
    uint64_t bit;
} fp_deltas;

/* The values of a data page, in any of their encodings. */

/* A value in a page of plain values is only found when it is asked for. */
typedef struct {
    fp_page *page;  /* NULL where it is `bytes` */
    int64_t number; /* among the page's plain values; -1 where `place` says where it lies */
    fp_range place;
    fp_bytes bytes; /* as the plain encoding has it, without a length; a boolean is a byte */
} fp_stored_value;

/* Start with a zeroed one. It keeps its memory from page to page. */
typedef struct {
    const fp_node *leaf;
    fp_page *page;
    fp_page *dictionary; /* NULL unless the values are places in it */
    int64_t taken;
    int64_t
        next_start; /* in the page, where values behind their lengths are left in place; else 0 */
    fp_bytes rest;
    fp_runs runs;
    fp_deltas deltas, shared_lengths;
    fp_byte_array built; /* the latest value, where it does not lie in the page */
} fp_values;

/* For a page whose `first_value` is set. `dictionary` is NULL where the column has none. Plain
 * values leave the page unloaded, and so do binary ones that stand behind their lengths. */
bool fp_values_start(fp_values *values, const fp_node *leaf, fp_page *page, fp_page *dictionary,
                     fp_error *error);

bool fp_values_decode(fp_values *values, fp_stored_value *value, fp_error *error);

/* The value is valid until the next call. */
static inline bool fp_values_next(fp_values *values, fp_stored_value *value, fp_error *error) {
    if (!values->dictionary)
        return fp_values_decode(values, value, error);
    uint32_t number;
    if (!fp_runs_next(&values->runs, &number))
        return fp_fail_on_page(error);
    value->page = values->dictionary;
    value->number = number;
    return true;
}

/* For a value with a page: where it lies, which can then be read. */
bool fp_stored_value_place(const fp_stored_value *value, const fp_node *leaf, fp_range *place,
                           fp_error *error);

/* Loads its page if need be. */
bool fp_stored_value_bytes(const fp_stored_value *value, const fp_node *leaf, fp_bytes *bytes,
                           fp_error *error);

/* Always false. */
bool fp_fail_on_encoding(int encoding, fp_error *error);

#endif
