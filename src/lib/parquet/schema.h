/* The tree of a Parquet file's columns. Its leaves hold the values. */
#ifndef FP_PARQUET_SCHEMA_H
#define FP_PARQUET_SCHEMA_H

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

/* Fills an empty schema from the footer's list of elements. Its `at` is for free(). */
bool fp_schema_read(fp_schema *schema, fp_thrift *thrift, int type, fp_error *error);

/* By its name as written; NULL where there is none. */
const fp_node *fp_node_child(const fp_node *parent, fp_text name);

/* Whether it is a leaf whose bytes are neither text nor a number. */
bool fp_node_is_binary(const fp_node *node);

/* Of a column that can hold files, being binary or a struct with binary `bytes`: the leaf with
 * their bytes. Else NULL. */
const fp_node *fp_node_file_bytes(const fp_node *column);

#endif
