/* Encodes the column chunks of a Parquet file, and the Thrift structs (in the compact protocol)
 * that describe the chunks and the file. */
#ifndef FP_TABLE_PARQUET_CHUNK_H
#define FP_TABLE_PARQUET_CHUNK_H

#include "lib/parquet/spec.h"
#include "lib/parquet/thrift.h"
#include "text/buffer.h"

/* A Thrift struct that is being written. Set `out`, and zero the rest. Each field's id must be 1 to
 * 15 above the previous one. */
typedef struct {
    fp_buffer *out;
    int latest_id;
} fp_struct_out;

void fp_put_i32_field(fp_struct_out *to, int id, int64_t value);
void fp_put_i64_field(fp_struct_out *to, int id, int64_t value);
void fp_put_text_field(fp_struct_out *to, int id, fp_text text);

/* Starts a field that is a list. The caller then appends its elements. */
void fp_put_list_head(fp_struct_out *to, int id, int element_type, size_t count);
void fp_put_text_element(fp_buffer *out, fp_text text);

/* Starts a field that is a struct. End it before starting the next field. */
fp_struct_out fp_start_struct_field(fp_struct_out *to, int id);
void fp_end_struct(const fp_struct_out *to);

/* One leaf's entries in one row group. Set the members up to `path_length`, and zero the rest.
 * Pages are not compressed, so that the bytes do not depend on a library's version. Dictionary
 * encoding makes up for much of that. */
typedef struct {
    fp_physical_type type;      /* BOOLEAN, INT32 without values, INT64, DOUBLE or BYTES */
    int repetition, definition; /* the highest levels */
    fp_buffer path; /* the leaf's names from the root down, as elements of a Thrift list */
    size_t path_length;

    fp_buffer repetitions, definitions; /* one byte for each entry */
    fp_buffer values;                   /* in the plain encoding, but one byte for each boolean */
    size_t value_count;
} fp_chunk_out;

static inline void fp_chunk_add_entry(fp_chunk_out *chunk, int repetition, int definition) {
    fp_put_char(&chunk->repetitions, (char)repetition);
    fp_put_char(&chunk->definitions, (char)definition);
    chunk->value_count += definition == chunk->definition;
}

/* Appends the chunk's pages, which will start at `offset` in the file, and its description for the
 * footer. Then it empties the chunk. */
void fp_put_chunk(fp_chunk_out *chunk, int64_t offset, fp_buffer *pages, fp_buffer *description);

void fp_chunk_out_free(fp_chunk_out *chunk);

#endif
