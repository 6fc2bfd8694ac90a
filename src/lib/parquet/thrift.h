/* Reads Thrift's compact protocol, in which Parquet writes its footer and its page headers. */
#ifndef FP_PARQUET_THRIFT_H
#define FP_PARQUET_THRIFT_H

#include "lib/parquet/spec.h"
#include "lib/util/bytes.h"

/* Set `rest` and zero the other members. After a failure every call returns nothing, so a caller
 * checks `has_failed` once, at the end. */
typedef struct {
    fp_bytes rest;
    bool has_failed;
    bool ran_out; /* it failed because the bytes ended, so more of them might help */
} fp_thrift;

/* Start each struct with a zeroed field, because an id is stored relative to the one before. */
typedef struct {
    int id, type;
} fp_thrift_field;

/* Moves to the struct's next field, whose value must then be read or skipped. Returns false at the
 * end of the struct. */
bool fp_thrift_next(fp_thrift *thrift, fp_thrift_field *field);

/* Each of these three takes the field's type, and fails if it is not the expected one. */
fp_text fp_thrift_text(fp_thrift *thrift, int type);
bool fp_thrift_enter_struct(fp_thrift *thrift, int type);
size_t fp_thrift_enter_structs(fp_thrift *thrift, int type); /* a list; returns its count */

void fp_thrift_skip(fp_thrift *thrift, int type);

enum { FP_THRIFT_IDS = 16 };

/* The integers and booleans of a struct, indexed by field id. */
typedef struct {
    int64_t of[FP_THRIFT_IDS];
    bool has[FP_THRIFT_IDS];
} fp_thrift_numbers;

/* Stores the field's value if it is an integer or a boolean, and otherwise skips it. */
void fp_thrift_keep_number(fp_thrift *thrift, fp_thrift_field field, fp_thrift_numbers *numbers);

/* Reads a struct, and returns all of its integers and booleans. */
fp_thrift_numbers fp_thrift_read_numbers(fp_thrift *thrift, int type);

#endif
