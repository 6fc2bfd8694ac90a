/* An open Parquet file: its schema, and where each column of each row group lies. */
#ifndef FP_PARQUET_FOOTER_H
#define FP_PARQUET_FOOTER_H

#include "lib/io/source.h"
#include "lib/parquet/schema.h"

/* One leaf's pages in one row group. */
typedef struct {
    int64_t start;   /* of the first page's header */
    int64_t entries; /* values and nulls */
    int codec;
    bool has_no_nulls; /* by its statistics */
} fp_chunk;

typedef struct {
    int64_t first_row, end_row;
    size_t first_chunk; /* the others follow, in the order of the leaves */
} fp_row_group;

typedef struct {
    fp_source *source;
    fp_byte_array footer;
    fp_schema schema;
    struct {
        fp_row_group *at; /* none is empty */
        size_t count, capacity;
    } groups;
    struct {
        fp_chunk *at;
        size_t count, capacity;
    } chunks;
    int64_t rows;
    bool is_ours; /* framepick wrote it */
} fp_parquet;

/* The source must stay open, and in its place. Needs fp_parquet_close even after a failure. */
bool fp_parquet_open(fp_parquet *file, fp_source *source, fp_error *error);

/* For a row that the file has. */
const fp_row_group *fp_parquet_group_of(const fp_parquet *file, int64_t row);

static inline const fp_chunk *fp_parquet_chunk(const fp_parquet *file, const fp_row_group *group,
                                               const fp_node *leaf) {
    return &file->chunks.at[group->first_chunk + leaf->leaf];
}

/* Also takes a zeroed one, and leaves that. The source stays open. */
void fp_parquet_close(fp_parquet *file);

#endif
