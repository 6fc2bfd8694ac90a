/* Parquet's two ways of packing whole numbers into bits, read one number at a time. They are those
 * of Encodings.md, in apache/parquet-format. */
#ifndef FP_PARQUET_PACKED_H
#define FP_PARQUET_PACKED_H

#include <endian.h>

#include "lib/util/bytes.h"

/* The bits that numbers up to `most` need. */
static inline int fp_bit_width(uint64_t most) {
    return most ? 64 - __builtin_clzll(most) : 0;
}

/* `width` bits, up to 56, from bit `first` of the bytes. Those past their end are 0. */
static inline uint64_t fp_bits_at(fp_bytes bytes, uint64_t first, int width) {
    uint64_t word = 0;
    fp_bytes rest = fp_bytes_after(bytes, first / 8);
    if (rest.size >= sizeof word)
        memcpy(&word, rest.data, sizeof word);
    else if (rest.size)
        memcpy(&word, rest.data, rest.size);
    return le64toh(word) >> first % 8 & ((UINT64_C(1) << width) - 1);
}

/* Runs of one number, and runs of packed ones: levels, booleans and places in a dictionary.
 * Start with the first two set and the rest zeroed. */
typedef struct {
    fp_bytes rest;
    int width; /* up to 32 */

    uint64_t left; /* in the current run */
    bool is_packed;
    uint32_t repeated;
    fp_bytes packed;
    uint64_t bit;
} fp_runs;

bool fp_runs_start_next(fp_runs *runs);

/* False where there is none. */
static inline bool fp_runs_next(fp_runs *runs, uint32_t *number) {
    if (!runs->left && !fp_runs_start_next(runs))
        return false;
    runs->left--;
    *number = runs->repeated;
    if (runs->is_packed) {
        *number = (uint32_t)fp_bits_at(runs->packed, runs->bit, runs->width);
        runs->bit += (uint64_t)runs->width;
    }
    return true;
}

/* Each number as its difference from the one before. */
typedef struct {
    fp_bytes rest;
    uint64_t miniblocks, miniblock_size; /* in each block; in numbers */
    uint64_t left;
    bool has_begun;
    uint64_t latest, least_step;
    fp_bytes widths; /* of the block's miniblocks to come */
    uint64_t left_in_miniblock;
    int width;
    fp_bytes packed;
    uint64_t bit;
} fp_deltas;

/* Each is false where the bytes are damaged, or no number is left. */
bool fp_deltas_start(fp_deltas *deltas, fp_bytes bytes);
bool fp_deltas_next(fp_deltas *deltas, uint64_t *number);

/* For deltas that have just been started: gives the bytes that follow them. */
bool fp_deltas_find_end(fp_deltas deltas, fp_bytes *after);

#endif
