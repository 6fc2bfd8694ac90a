/* Any part of a Snappy stream, without decompressing the rest. Its writers compress each 64 KiB
 * alone. The format does not promise that, so a pass over the tags checks it as far as is needed.
 */
#ifndef FP_PARQUET_SNAPPY_BLOCKS_H
#define FP_PARQUET_SNAPPY_BLOCKS_H

#include "lib/io/source.h"
#include "lib/util/ints.h"

enum { FP_SNAPPY_KEPT_BLOCKS = 4 };

/* Start with a zeroed one. It keeps its memory from stream to stream. */
typedef struct {
    fp_source *packed;
    int64_t size;   /* once decompressed */
    fp_ints starts; /* in `packed`, of each block that was checked and of the one after */
    fp_byte_array input;
    struct {
        fp_byte_array bytes; /* none where it is free */
        size_t number;
    } kept[FP_SNAPPY_KEPT_BLOCKS];
    size_t oldest;
} fp_snappy_blocks;

/* Turns to a stream, which must stay open and in its place. */
void fp_snappy_start(fp_snappy_blocks *blocks, fp_source *packed, int64_t size);

/* Whether the first `end` bytes are in blocks that stand alone. Where they are not, or are damaged,
 * only the whole stream can tell what they are. */
bool fp_snappy_reach(fp_snappy_blocks *blocks, int64_t end);

/* As an fp_storage's read_at, within what has been reached. */
int64_t fp_snappy_read_at(fp_snappy_blocks *blocks, int64_t position, void *data, size_t size);

void fp_snappy_free(fp_snappy_blocks *blocks);

#endif
