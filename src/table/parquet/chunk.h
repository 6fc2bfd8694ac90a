/* Writing Thrift's compact protocol. */
#ifndef FP_TABLE_PARQUET_CHUNK_H
#define FP_TABLE_PARQUET_CHUNK_H

#include "lib/parquet/spec.h"
#include "lib/parquet/thrift.h"
#include "text/buffer.h"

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

/* One leaf's entries in one row group, on their way into pages. Nothing is compressed, so that the
 * bytes do not depend on a library's version; a dictionary makes up for much of that. */

/* Start with the first group set and the rest zeroed. */
typedef struct {
    fp_physical_type type;      /* BOOLEAN, INT32 without values, INT64, DOUBLE or BYTES */
    int repetition, definition; /* the highest levels */
    fp_buffer path;             /* its names from the root down, as Thrift's elements */
    size_t path_length;

    fp_buffer repetitions, definitions; /* a byte an entry */
    fp_buffer values;                   /* in the plain encoding, but a byte a boolean */
    size_t value_count;
} fp_chunk_out;

static inline void fp_chunk_add_entry(fp_chunk_out *chunk, int repetition, int definition) {
    fp_put_char(&chunk->repetitions, (char)repetition);
    fp_put_char(&chunk->definitions, (char)definition);
    chunk->value_count += definition == chunk->definition;
}

/* Appends its pages, which start at `offset` in the file, and its description; and empties it. */
void fp_put_chunk(fp_chunk_out *chunk, int64_t offset, fp_buffer *pages, fp_buffer *description);

void fp_chunk_out_free(fp_chunk_out *chunk);

#endif
