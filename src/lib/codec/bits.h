/* Start codes and bit fields, in untrusted bytes. */
#ifndef FP_CODEC_BITS_H
#define FP_CODEC_BITS_H

#include <string.h>

#include "lib/codec/codec.h"
#include "lib/util/bytes.h"

/* Whether 00 00 01 starts in the 16 bytes at `data`. It reads two more. */
#if defined(__SSE2__) && !defined(FP_PLAIN_KERNELS)
#include <emmintrin.h>

static inline bool fp_start_code_is_near(const uint8_t *data) {
    __m128i zeros = _mm_or_si128(_mm_loadu_si128((const void *)data),
                                 _mm_loadu_si128((const void *)(data + 1)));
    __m128i one = _mm_xor_si128(_mm_loadu_si128((const void *)(data + 2)), _mm_set1_epi8(1));
    return _mm_movemask_epi8(_mm_cmpeq_epi8(_mm_or_si128(zeros, one), _mm_setzero_si128()));
}
#else
/* Without a branch, so that compilers vectorise it. */
static inline bool fp_start_code_is_near(const uint8_t *data) {
    uint8_t least = UINT8_MAX;
    for (int i = 0; i < 16; i++) {
        uint8_t mismatch = data[i] | data[i + 1] | (data[i + 2] ^ 1);
        least = FP_MIN(mismatch, least);
    }
    return least == 0;
}
#endif

/* What follows the next 00 00 01; empty where there is none. */
static inline fp_bytes fp_after_start_code(fp_bytes bytes) {
    const uint8_t *data = bytes.data;
    size_t at = 0;
    while (at + 18 <= bytes.size && !fp_start_code_is_near(data + at))
        at += 16;
    for (at += 2; at < bytes.size;) {
        if (data[at] == 1 && !data[at - 1] && !data[at - 2])
            return fp_bytes_after(bytes, at + 1);
        at += data[at] > 1 ? 3 : 1; /* no start code contains a byte above 1 */
    }
    return (fp_bytes){data, 0};
}

/* What comes before the next 00 00 01. */
static inline fp_bytes fp_before_start_code(fp_bytes bytes) {
    size_t following = fp_after_start_code(bytes).size;
    return (fp_bytes){bytes.data, following ? bytes.size - following - 3 : bytes.size};
}

/* Reads bits, the most significant first. Past the end it gives zeros and sets `failed`. */
typedef struct {
    fp_bytes rest;
    bool escaped; /* drop the emulation prevention bytes of H.264 and HEVC */
    uint64_t held;
    unsigned held_bits, zero_bytes;
    bool failed;
} fp_bits;

/* Up to 32 bits. */
static inline uint32_t fp_bits_read(fp_bits *bits, unsigned count) {
    while (bits->held_bits < count) {
        if (!bits->rest.size) {
            bits->failed = true;
            return 0;
        }
        uint8_t byte = *bits->rest.data++;
        bits->rest.size--;
        bool escape = bits->escaped && byte == 3 && bits->zero_bytes >= 2;
        bits->zero_bytes = byte ? 0 : bits->zero_bytes + 1;
        if (!escape) {
            bits->held = bits->held << 8 | byte;
            bits->held_bits += 8;
        }
    }
    bits->held_bits -= count;
    return (uint32_t)(bits->held >> bits->held_bits & ((UINT64_C(1) << count) - 1));
}

static inline void fp_bits_skip(fp_bits *bits, unsigned count) {
    for (; count > 32; count -= 32)
        fp_bits_read(bits, 32);
    fp_bits_read(bits, count);
}

/* Reads an Exp-Golomb number. One above `most` sets `failed` and gives 0. */
static inline uint32_t fp_bits_golomb(fp_bits *bits, uint32_t most) {
    unsigned zeros = 0;
    while (zeros < 32 && !bits->failed && !fp_bits_read(bits, 1))
        zeros++;
    uint64_t value = (UINT64_C(1) << zeros) - 1 + fp_bits_read(bits, zeros);
    bits->failed |= value > most;
    return bits->failed ? 0 : (uint32_t)value;
}

static inline void fp_bits_skip_golombs(fp_bits *bits, unsigned count) {
    while (count--)
        fp_bits_golomb(bits, UINT32_MAX);
}

#endif
