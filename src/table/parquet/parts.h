/* The Parquet files, or parts, of a folder that is one table, as Spark, Hive, DuckDB and pyarrow
 * write it. A subfolder called KEY=VALUE gives the rows below it a column that is not in the
 * files. */
#ifndef FP_TABLE_PARQUET_PARTS_H
#define FP_TABLE_PARQUET_PARTS_H

#include "table/inputs.h"
#include "table/stream.h"

/* Zero it before use. */
typedef struct {
    struct {
        char **at; /* relative to the folder, in the order of a folder walk */
        size_t count, capacity;
    } names;
    fp_buffer keys;     /* of the KEY=VALUE folders, each ended by a NUL */
    uint64_t text_keys; /* a bit for each key that has a value other than a whole number */
} fp_parts;

/* Lists the parts under a local folder or an S3 prefix. It finds none for any other path, or if the
 * folder also holds videos. */
bool fp_find_parts(fp_parts *parts, const fp_inputs *inputs, const char *folder,
                   fp_wait_hook wait_hook, fp_error *error);

/* Replaces the contents of `out` with a part's path. */
void fp_set_part_path(fp_buffer *out, fp_text folder, const char *name);

/* Appends a part's value for each key, as JSON followed by a NUL. */
void fp_put_partition_values(fp_buffer *out, const fp_parts *parts, size_t part);

void fp_parts_free(fp_parts *parts);

#endif
