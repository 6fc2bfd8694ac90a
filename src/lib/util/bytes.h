/* Byte ranges, and big-endian (be) and little-endian (le) integers. The caller checks that the
 * bytes are there. */
#ifndef FP_UTIL_BYTES_H
#define FP_UTIL_BYTES_H

#include "lib/util/text.h"

/* A view of bytes, which does not own them. */
typedef struct {
    const uint8_t *data;
    size_t size;
} fp_bytes;

static inline fp_text fp_bytes_text(fp_bytes bytes) {
    return (fp_text){(const char *)bytes.data, bytes.size};
}

static inline uint32_t fp_be16(const uint8_t *at) {
    return (uint32_t)at[0] << 8 | at[1];
}

static inline uint32_t fp_be32(const uint8_t *at) {
    return (uint32_t)at[0] << 24 | (uint32_t)at[1] << 16 | (uint32_t)at[2] << 8 | at[3];
}

static inline uint64_t fp_be64(const uint8_t *at) {
    return (uint64_t)fp_be32(at) << 32 | fp_be32(at + 4);
}

/* The bytes after the first `skipped`. Empty if there are no more than that. */
static inline fp_bytes fp_bytes_after(fp_bytes bytes, size_t skipped) {
    return skipped < bytes.size ? (fp_bytes){bytes.data + skipped, bytes.size - skipped}
                                : (fp_bytes){bytes.data, 0};
}

static inline uint32_t fp_le16(const uint8_t *at) {
    return (uint32_t)at[1] << 8 | at[0];
}

static inline uint32_t fp_le32(const uint8_t *at) {
    return fp_le16(at + 2) << 16 | fp_le16(at);
}

static inline uint64_t fp_le64(const uint8_t *at) {
    return (uint64_t)fp_le32(at + 4) << 32 | fp_le32(at);
}

/* A four-character code such as "moov", as the number that fp_be32 reads from a file. */
static inline uint32_t fp_tag(const char name[4]) {
    return fp_be32((const uint8_t *)name);
}

/* Extracts `count` bits, starting at bit `lowest`. Bit 0 is the least significant. */
static inline uint32_t fp_bit_field(uint32_t value, unsigned lowest, unsigned count) {
    return value >> lowest & ((UINT32_C(1) << count) - 1);
}

#endif
