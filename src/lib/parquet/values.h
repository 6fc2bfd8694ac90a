/* The values of a data page, in any of their encodings. */
#ifndef FP_PARQUET_VALUES_H
#define FP_PARQUET_VALUES_H

#include "lib/parquet/packed.h"
#include "lib/parquet/page.h"
#include "lib/parquet/schema.h"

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
