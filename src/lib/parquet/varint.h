/* Numbers in groups of seven bits, lowest first, as Thrift, Parquet and Snappy write them. */
#ifndef FP_PARQUET_VARINT_H
#define FP_PARQUET_VARINT_H

#include "lib/util/bytes.h"

enum { FP_LONGEST_VARINT = 10, FP_VARINT_GOES_ON = 0x80 };

/* Takes one off the front. False where the bytes end first, or it is too long. */
static inline bool fp_take_varint(fp_bytes *bytes, uint64_t *value) {
    *value = 0;
    for (size_t i = 0; i < FP_MIN(bytes->size, FP_LONGEST_VARINT); i++) {
        *value |= (uint64_t)(bytes->data[i] % FP_VARINT_GOES_ON) << 7 * i;
        if (bytes->data[i] < FP_VARINT_GOES_ON) {
            *bytes = fp_bytes_after(*bytes, i + 1);
            return true;
        }
    }
    return false;
}

/* Returns its size. */
static inline size_t fp_write_varint(uint8_t at[FP_LONGEST_VARINT], uint64_t value) {
    size_t size = 0;
    for (; value >= FP_VARINT_GOES_ON; value >>= 7)
        at[size++] = (uint8_t)(value | FP_VARINT_GOES_ON);
    at[size++] = (uint8_t)value;
    return size;
}

/* Signed numbers are stored as 0, -1, 1, -2 and so on. */
static inline int64_t fp_from_zigzag(uint64_t value) {
    return (int64_t)(value >> 1 ^ -(value & 1));
}

static inline uint64_t fp_to_zigzag(int64_t value) {
    return (uint64_t)value << 1 ^ -(uint64_t)(value < 0);
}

#endif
