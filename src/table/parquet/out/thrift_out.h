/* Writing Thrift's compact protocol. */
#ifndef FP_TABLE_PARQUET_OUT_THRIFT_OUT_H
#define FP_TABLE_PARQUET_OUT_THRIFT_OUT_H

#include "lib/parquet/thrift.h"
#include "text/buffer.h"

void fp_put_varint(fp_buffer *out, uint64_t value);

/* One struct being written. Start with `out` set. Its fields' ids must rise, by 15 at most. */
typedef struct {
    fp_buffer *out;
    int latest_id;
} fp_struct_out;

void fp_put_i32_field(fp_struct_out *to, int id, int64_t value);
void fp_put_i64_field(fp_struct_out *to, int id, int64_t value);
void fp_put_text_field(fp_struct_out *to, int id, fp_text text);

/* The elements are to follow. */
void fp_put_list_head(fp_struct_out *to, int id, int element_type, size_t count);
void fp_put_text_element(fp_buffer *out, fp_text text);

/* Starts a field that is a struct, which is to be ended before the next. */
fp_struct_out fp_start_struct_field(fp_struct_out *to, int id);
void fp_end_struct(const fp_struct_out *to);

#endif
