/* Reading Parquet starts here, with the footer. A file's schema is a tree of nodes. The root's
 * children are the table's columns, and the leaves hold the values. The rows are divided into row
 * groups. Within a row group, each leaf has one chunk, which is a series of pages.
 *
 * A page holds entries. Each entry has a repetition level, which is 0 where a row starts, and a
 * definition level, which counts how many of the leaf's optional or repeated ancestors are present,
 * itself included. Only an entry with the leaf's full definition level has a value; the others are
 * nulls or empty lists.
 *
 * page.h gets a page's bytes, values.h decodes them, and leaf.h goes through a leaf's entries.
 * parquet.c presents binary cells as the members of an archive. */
#ifndef FP_PARQUET_METADATA_H
#define FP_PARQUET_METADATA_H

#include "lib/io/source.h"
#include "lib/parquet/spec.h"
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

/* The nodes lie in one array, each before its children. */
typedef struct {
    fp_text name; /* points into the footer */
    fp_occurrence occurrence;
    fp_meaning meaning;
    size_t child_count;
    size_t span;    /* the number of nodes in its subtree, itself included */
    int definition; /* the definition level at which it is present */
    int repetition; /* the number of repeated nodes from the root down to it */

    bool is_leaf; /* the remaining members are only for a leaf */
    size_t leaf;  /* its index among the leaves */
    fp_physical_type type;
    size_t width;             /* of a value, in bytes; 0 if each value has its own length */
    int64_t scale;            /* a decimal's digits after the point */
    int64_t units_per_second; /* of a time or timestamp */
    bool is_utc;
} fp_node;

typedef struct {
    fp_node *at; /* the first is the root */
    size_t count, capacity;
    size_t leaf_count;
} fp_schema;

#define FP_EACH_CHILD(child, parent)                                                 \
    for (const fp_node *(child) = (parent) + 1; (child) < (parent) + (parent)->span; \
         (child) += (child)->span)

/* The child with exactly this name, or NULL. */
const fp_node *fp_node_child(const fp_node *parent, fp_text name);

/* Whether the node is a leaf of raw bytes, which stand for neither text nor a number. */
bool fp_node_is_binary(const fp_node *node);

/* A column can hold files if it is binary, or a struct with a binary field called `bytes`. Returns
 * the leaf with the files' bytes, or NULL for any other column. */
const fp_node *fp_node_file_bytes(const fp_node *column);

/* One leaf's pages in one row group. */
typedef struct {
    int64_t start;   /* the position of the first page's header */
    int64_t entries; /* values and nulls */
    int codec;
    bool has_no_nulls; /* according to its statistics */
} fp_chunk;

typedef struct {
    int64_t first_row, end_row;
    size_t first_chunk; /* an index into `chunks`; the others follow, in the order of the leaves */
} fp_row_group;

/* An open Parquet file. */
typedef struct {
    fp_source *source;
    fp_byte_array footer;
    fp_schema schema;
    struct {
        fp_row_group *at; /* empty row groups are left out */
        size_t count, capacity;
    } groups;
    struct {
        fp_chunk *at;
        size_t count, capacity;
    } chunks;
    int64_t rows;
    bool is_ours; /* framepick wrote it */
} fp_parquet;

/* Reads the footer. The source must stay open and must not move. Call fp_parquet_close even after a
 * failure. */
bool fp_parquet_open(fp_parquet *file, fp_source *source, fp_error *error);

/* The row must exist. */
const fp_row_group *fp_parquet_group_of(const fp_parquet *file, int64_t row);

static inline const fp_chunk *fp_parquet_chunk(const fp_parquet *file, const fp_row_group *group,
                                               const fp_node *leaf) {
    return &file->chunks.at[group->first_chunk + leaf->leaf];
}

/* Leaves the file zeroed, and accepts a zeroed one. It does not close the source. */
void fp_parquet_close(fp_parquet *file);

#endif
