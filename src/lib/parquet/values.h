/* Decodes the levels and values of a data page, one at a time. The encodings are described in
 * Encodings.md, in apache/parquet-format. */
#ifndef FP_PARQUET_VALUES_H
#define FP_PARQUET_VALUES_H

#include <endian.h>

#include "lib/parquet/metadata.h"
#include "lib/parquet/page.h"

/* Reads `width` bits, at most 56, starting at bit `first`. Bits past the end of the bytes are 0. */
static inline uint64_t fp_bits_at(fp_bytes bytes, uint64_t first, int width) {
    uint64_t word = 0;
    fp_bytes rest = fp_bytes_after(bytes, first / 8);
    if (rest.size >= sizeof word)
        memcpy(&word, rest.data, sizeof word);
    else if (rest.size)
        memcpy(&word, rest.data, rest.size);
    return le64toh(word) >> first % 8 & ((UINT64_C(1) << width) - 1);
}

/* A decoder for the RLE/bit-packing hybrid, which stores levels, booleans and dictionary indices.
 * Each run is either one repeated number or a series of bit-packed ones. Set the first two members
 * and zero the rest. */
typedef struct {
    fp_bytes rest;
    int width; /* in bits, at most 32 */

    uint64_t left; /* numbers in the current run */
    bool is_packed;
    uint32_t repeated;
    fp_bytes packed;
    uint64_t bit; /* of the next number in `packed` */
} fp_rle;

/* The slow part of fp_rle_next. */
bool fp_rle_start_run(fp_rle *runs);

/* Returns false if no number is left. */
static inline bool fp_rle_next(fp_rle *runs, uint32_t *number) {
    if (!runs->left && !fp_rle_start_run(runs))
        return false;
    runs->left--;
    *number = runs->repeated;
    if (runs->is_packed) {
        *number = (uint32_t)fp_bits_at(runs->packed, runs->bit, runs->width);
        runs->bit += (uint64_t)runs->width;
    }
    return true;
}

/* Private to values.c: a decoder for DELTA_BINARY_PACKED, which stores each number as its
 * difference from the one before. */
typedef struct {
    fp_bytes rest;
    uint64_t miniblocks;     /* in each block */
    uint64_t miniblock_size; /* in numbers */
    uint64_t left;
    bool has_begun;
    uint64_t latest, min_delta;
    fp_bytes widths; /* the bit widths of the block's remaining miniblocks */
    uint64_t left_in_miniblock;
    int width;
    fp_bytes packed;
    uint64_t bit;
} fp_deltas;

/* A decoded value, or a reference to a value in a page. A reference is only followed on demand, by
 * fp_stored_value_range or fp_stored_value_bytes, so skipping a value is cheap. */
typedef struct {
    fp_page *page;  /* NULL if the value is in `bytes` */
    int64_t number; /* its index among the page's plain values; -1 if `range` is set instead */
    fp_range range; /* in the page's `plain` */
    fp_bytes bytes; /* as in the plain encoding, without a length; a boolean is one byte */
} fp_stored_value;

/* For a value that has a page: finds it in the page's `plain`, and makes that range readable. */
bool fp_stored_value_range(const fp_stored_value *value, const fp_node *leaf, fp_range *range,
                           fp_error *error);

/* Gets the bytes of any value, and loads its page if necessary. */
bool fp_stored_value_bytes(const fp_stored_value *value, const fp_node *leaf, fp_bytes *bytes,
                           fp_error *error);

/* A decoder for one page's values. Start with a zeroed one. It keeps its memory between pages. */
typedef struct {
    const fp_node *leaf;
    fp_page *page;
    fp_page *dictionary; /* NULL unless the values are indices into it */
    int64_t taken;
    /* For binary values in DELTA_LENGTH_BYTE_ARRAY, which are left in place: the position of the
     * next one in the page. Otherwise 0. */
    int64_t next_start;
    fp_bytes rest;
    fp_rle runs;
    fp_deltas deltas, prefix_lengths;
    fp_byte_array built; /* the latest value, if it had to be assembled outside the page */
} fp_values;

/* The page's `first_value` must be set. `dictionary` is NULL if the chunk has none. The page is not
 * loaded for plain values, nor for binary ones in DELTA_LENGTH_BYTE_ARRAY. */
bool fp_values_start(fp_values *values, const fp_node *leaf, fp_page *page, fp_page *dictionary,
                     fp_error *error);

/* The part of fp_values_next for pages without a dictionary. */
bool fp_values_decode(fp_values *values, fp_stored_value *value, fp_error *error);

/* The value is valid until the next call. */
static inline bool fp_values_next(fp_values *values, fp_stored_value *value, fp_error *error) {
    if (!values->dictionary)
        return fp_values_decode(values, value, error);
    uint32_t number;
    if (!fp_rle_next(&values->runs, &number))
        return fp_fail_on_page(error);
    value->page = values->dictionary;
    value->number = number;
    return true;
}

/* Reports an encoding that is not supported, and returns false. */
bool fp_fail_on_encoding(int encoding, fp_error *error);

#endif
