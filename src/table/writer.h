/* Records with chosen columns: CSV, TSV, text, and JSON Lines under --fields. */
#ifndef FP_TABLE_WRITER_H
#define FP_TABLE_WRITER_H

#include "lib/util/json.h"

#define FP_OUTPUT_FORMATS "jsonl|csv|tsv|text"
typedef enum { FP_JSONL, FP_CSV, FP_TSV, FP_TEXT } fp_output_format;

typedef struct {
    char *key;     /* as a JSON string */
    fp_text value; /* in the record being written */
} fp_column;

/* Start with the first two set and the rest zeroed. */
typedef struct {
    fp_output_format format;
    bool raw_cells;
    bool has_extra; /* a last column takes the fields that have none */
    struct {
        fp_column *at;
        size_t count, capacity;
    } columns;
    fp_buffer extra, cell;
} fp_table;

/* `key` is a JSON string. */
void fp_table_add_column(fp_table *table, fp_text key);

/* The column's place, or -1. `likely` is tried first. */
int fp_table_find(const fp_table *table, fp_text key, size_t likely);

/* Appends nothing for a format that has no header. */
void fp_table_put_header(fp_table *table, fp_buffer *out);

/* Appends a record, given as JSON, in the table's format. */
void fp_table_put_record(fp_table *table, fp_text record, fp_buffer *out);

void fp_table_free(fp_table *table);

#endif
