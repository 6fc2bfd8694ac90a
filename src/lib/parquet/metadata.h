/* The tree of a Parquet file's columns. Its leaves hold the values. */
#ifndef FP_PARQUET_METADATA_H
#define FP_PARQUET_METADATA_H

#include "lib/io/source.h"
#include "lib/parquet/spec.h"
#include "lib/parquet/thrift.h"
#include "lib/util/error.h"

/* What a node's values stand for, beyond their physical type. */
typedef enum {
    FP_AS_STORED,
    FP_AS_TEXT,
    FP_AS_JSON_TEXT,
    FP_AS_UUID,
    FP_AS_UNSIGNED,
    FP_AS_DECIMAL,
    FP_AS_FLOAT16,
    FP_AS_DATE,
    FP_AS_TIME,
    FP_AS_TIMESTAMP,
    FP_AS_LIST,
    FP_AS_MAP,
} fp_meaning;

/* Nodes lie in one array, each before its children. */
typedef struct {
    fp_text name; /* in the footer's bytes */
    fp_occurrence occurrence;
    fp_meaning meaning;
    size_t child_count;
    size_t span; /* itself and the nodes below it */
    /* The levels of an entry in which it is present, and of one that repeats it. */
    int definition, repetition;

    bool is_leaf; /* the rest is for one */
    size_t leaf;  /* its place among the leaves */
    fp_physical_type type;
    size_t width;             /* of a value, in bytes; 0 where each has its own */
    int64_t scale;            /* a decimal's digits after the point */
    int64_t units_per_second; /* of a time */
    bool is_utc;
} fp_node;

typedef struct {
    fp_node *at; /* the first is the root, whose children are the table's columns */
    size_t count, capacity;
    size_t leaf_count;
} fp_schema;

#define FP_EACH_CHILD(child, parent)                                                 \
    for (const fp_node *(child) = (parent) + 1; (child) < (parent) + (parent)->span; \
         (child) += (child)->span)

#define FP_DAMAGED_FOOTER "the Parquet footer is damaged"

/* By its name as written; NULL where there is none. */
const fp_node *fp_node_child(const fp_node *parent, fp_text name);

/* Whether it is a leaf whose bytes are neither text nor a number. */
bool fp_node_is_binary(const fp_node *node);

/* Of a column that can hold files, being binary or a struct with binary `bytes`: the leaf with
 * their bytes. Else NULL. */
const fp_node *fp_node_file_bytes(const fp_node *column);

/* An open Parquet file: its schema, and where each column of each row group lies. */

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
