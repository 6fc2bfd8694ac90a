#include "table/parquet/out/thrift_out.h"

#include "lib/parquet/varint.h"

void fp_put_varint(fp_buffer *out, uint64_t value) {
    uint8_t bytes[FP_LONGEST_VARINT];
    fp_put(out, bytes, fp_write_varint(bytes, value));
}

static void put_field_head(fp_struct_out *to, int id, int type) {
    fp_put_char(to->out, (char)((id - to->latest_id) * 16 + type));
    to->latest_id = id;
}

void fp_put_i32_field(fp_struct_out *to, int id, int64_t value) {
    put_field_head(to, id, FP_THRIFT_I32);
    fp_put_varint(to->out, fp_to_zigzag(value));
}

void fp_put_i64_field(fp_struct_out *to, int id, int64_t value) {
    put_field_head(to, id, FP_THRIFT_I64);
    fp_put_varint(to->out, fp_to_zigzag(value));
}

void fp_put_text_element(fp_buffer *out, fp_text text) {
    fp_put_varint(out, text.size);
    fp_put_text(out, text);
}

void fp_put_text_field(fp_struct_out *to, int id, fp_text text) {
    put_field_head(to, id, FP_THRIFT_BINARY);
    fp_put_text_element(to->out, text);
}

void fp_put_list_head(fp_struct_out *to, int id, int element_type, size_t count) {
    put_field_head(to, id, FP_THRIFT_LIST);
    fp_put_char(to->out, (char)((int)FP_MIN(count, FP_THRIFT_LONG_LIST) * 16 + element_type));
    if (count >= FP_THRIFT_LONG_LIST)
        fp_put_varint(to->out, count);
}

fp_struct_out fp_start_struct_field(fp_struct_out *to, int id) {
    put_field_head(to, id, FP_THRIFT_STRUCT);
    return (fp_struct_out){.out = to->out};
}

void fp_end_struct(const fp_struct_out *to) {
    fp_put_char(to->out, FP_THRIFT_STOP);
}
