/* Thrift's compact protocol, in which Parquet writes its footer and its pages' headers. */
#ifndef FP_PARQUET_THRIFT_H
#define FP_PARQUET_THRIFT_H

#include "lib/parquet/spec.h"
#include "lib/util/bytes.h"

/* Start with `rest` set and the others zeroed. After a fault every call gives nothing, so a caller
 * checks once, at the end. */
typedef struct {
    fp_bytes rest;
    bool has_failed;
    bool ran_out; /* more bytes might mend the fault */
} fp_thrift;

/* Start each struct with a zeroed one. */
typedef struct {
    int id, type;
} fp_thrift_field;

/* Moves to the struct's next field, whose value must then be read or skipped. False at its end. */
bool fp_thrift_next(fp_thrift *thrift, fp_thrift_field *field);

/* Each reads a value, and fails for another type. */
fp_text fp_thrift_text(fp_thrift *thrift, int type);
size_t fp_thrift_enter_structs(fp_thrift *thrift, int type); /* a list of them; gives their count */
bool fp_thrift_enter_struct(fp_thrift *thrift, int type);

void fp_thrift_skip(fp_thrift *thrift, int type);

/* The whole numbers and booleans of a struct, by their fields' ids. */
enum { FP_THRIFT_IDS = 16 };
typedef struct {
    int64_t of[FP_THRIFT_IDS];
    bool has[FP_THRIFT_IDS];
} fp_thrift_numbers;

/* Keeps the field's value if it is such a number, and else skips it. */
void fp_thrift_keep(fp_thrift *thrift, fp_thrift_field field, fp_thrift_numbers *numbers);

/* Reads a struct, and keeps all of its numbers. */
fp_thrift_numbers fp_thrift_read_numbers(fp_thrift *thrift, int type);

#endif
