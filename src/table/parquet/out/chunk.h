/* One leaf's entries in one row group, on their way into pages. Nothing is compressed, so that the
 * bytes do not depend on a library's version; a dictionary makes up for much of that. */
#ifndef FP_TABLE_PARQUET_OUT_CHUNK_H
#define FP_TABLE_PARQUET_OUT_CHUNK_H

#include "lib/parquet/spec.h"
#include "text/buffer.h"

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
