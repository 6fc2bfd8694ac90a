#include "lib/parquet/decompress.h"

#include <brotli/decode.h>
#include <lz4.h>
#include <snappy-c.h>
#include <zlib.h>
#include <zstd.h>

#include "lib/parquet/spec.h"

static bool from_snappy(fp_bytes packed, uint8_t *out, size_t size) {
    size_t got = size;
    snappy_status status =
        snappy_uncompress((const char *)packed.data, packed.size, (char *)out, &got);
    return status == SNAPPY_OK && got == size;
}

/* A page may be several gzip members. */
static bool from_gzip(fp_bytes packed, uint8_t *out, size_t size) {
    enum { WITH_ANY_HEADER = 32 };
    z_stream stream = {.next_in = (Bytef *)packed.data, .avail_in = (uInt)packed.size};
    stream.next_out = out;
    stream.avail_out = (uInt)size;
    if (inflateInit2(&stream, MAX_WBITS + WITH_ANY_HEADER) != Z_OK)
        return false;
    int status;
    while ((status = inflate(&stream, Z_FINISH)) == Z_STREAM_END && stream.avail_out)
        inflateReset(&stream);
    inflateEnd(&stream);
    return status == Z_STREAM_END;
}

static bool from_brotli(fp_bytes packed, uint8_t *out, size_t size) {
    size_t got = size;
    BrotliDecoderResult result = BrotliDecoderDecompress(packed.size, packed.data, &got, out);
    return result == BROTLI_DECODER_RESULT_SUCCESS && got == size;
}

static bool from_zstd(fp_bytes packed, uint8_t *out, size_t size) {
    return ZSTD_decompress(out, size, packed.data, packed.size) == size;
}

static bool from_lz4(fp_bytes packed, uint8_t *out, size_t size) {
    return LZ4_decompress_safe((const char *)packed.data, (char *)out, (int)packed.size,
                               (int)size) == (int)size;
}

/* Hadoop puts two sizes before each block. */
static bool from_lz4_frames(fp_bytes packed, uint8_t *out, size_t size) {
    enum { HEADER_SIZE = 8 };
    while (packed.size >= HEADER_SIZE) {
        size_t plain_size = fp_be32(packed.data);
        fp_bytes block = {packed.data + HEADER_SIZE, fp_be32(packed.data + 4)};
        if (plain_size > size || block.size > packed.size - HEADER_SIZE)
            return false;
        if (!from_lz4(block, out, plain_size))
            return false;
        out += plain_size;
        size -= plain_size;
        packed = fp_bytes_after(packed, HEADER_SIZE + block.size);
    }
    return !size;
}

/* Writers disagreed on this codec's framing, which is why the format gave it up. */
static bool from_old_lz4(fp_bytes packed, uint8_t *out, size_t size) {
    return from_lz4_frames(packed, out, size) || from_lz4(packed, out, size);
}

static bool (*const decompressors[])(fp_bytes packed, uint8_t *out, size_t size) = {
    [FP_SNAPPY] = from_snappy,      [FP_GZIP] = from_gzip, [FP_BROTLI] = from_brotli,
    [FP_LZ4_HADOOP] = from_old_lz4, [FP_ZSTD] = from_zstd, [FP_LZ4_RAW] = from_lz4,
};

bool fp_check_page_codec(int codec, fp_error *error) {
    if (codec == FP_LZO)
        return fp_fail(error, FP_UNSUPPORTED, "it is compressed with LZO, which is not read");
    if (codec < 0 || codec >= (int)FP_COUNT(decompressors))
        return fp_fail(error, FP_UNSUPPORTED, "it is compressed with an unknown codec, number %d",
                       codec);
    return true;
}

bool fp_decompress(int codec, fp_bytes packed, uint8_t *out, size_t size) {
    return !size || decompressors[codec](packed, out, size);
}
