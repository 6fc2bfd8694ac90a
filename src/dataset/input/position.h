/* How far through its inputs a job is. */
#ifndef FP_DATASET_INPUT_POSITION_H
#define FP_DATASET_INPUT_POSITION_H

#include <stdint.h>

/* How far through the inputs of all shards, and a rolling hash of those passed. */
typedef struct {
    int64_t count;
    uint64_t hash;
} fp_position;

typedef struct {
    int64_t own;      /* the inputs of this shard; -1 until they are counted */
    fp_position list; /* the end of the inputs, where a list file alone decides them; else zero */
} fp_total;

#endif
