/* The constants and number encodings of the Parquet format, which the reader and the writer share.
 * They are those of parquet.thrift in apache/parquet-format. */
#ifndef FP_PARQUET_SPEC_H
#define FP_PARQUET_SPEC_H

#include "lib/io/file_type.h"
#include "lib/util/bytes.h"

/* The `created_by` of framepick's own files. It has no version number, so that their bytes do not
 * depend on the release. */
#define FP_PARQUET_WRITER "framepick"

typedef enum {
    FP_PHYSICAL_BOOLEAN,
    FP_PHYSICAL_INT32,
    FP_PHYSICAL_INT64,
    FP_PHYSICAL_INT96,
    FP_PHYSICAL_FLOAT,
    FP_PHYSICAL_DOUBLE,
    FP_PHYSICAL_BYTES,
    FP_PHYSICAL_FIXED_BYTES,
} fp_physical_type;

typedef enum { FP_REQUIRED, FP_OPTIONAL, FP_REPEATED } fp_occurrence;

/* A logical type is a union: these are the ids of its fields, of which one is set. */
enum {
    FP_LOGICAL_STRING = 1,
    FP_LOGICAL_MAP = 2,
    FP_LOGICAL_LIST = 3,
    FP_LOGICAL_ENUM = 4,
    FP_LOGICAL_DECIMAL = 5,
    FP_LOGICAL_DATE = 6,
    FP_LOGICAL_TIME = 7,
    FP_LOGICAL_TIMESTAMP = 8,
    FP_LOGICAL_INTEGER = 10,
    FP_LOGICAL_NULL = 11,
    FP_LOGICAL_JSON = 12,
    FP_LOGICAL_UUID = 14,
    FP_LOGICAL_FLOAT16 = 15,
};

/* Older writers give a converted type instead of a logical one. */
enum {
    FP_CONVERTED_UTF8,
    FP_CONVERTED_MAP,
    FP_CONVERTED_MAP_KEY_VALUE,
    FP_CONVERTED_LIST,
    FP_CONVERTED_ENUM,
    FP_CONVERTED_DECIMAL,
    FP_CONVERTED_DATE,
    FP_CONVERTED_TIME_MILLIS,
    FP_CONVERTED_TIME_MICROS,
    FP_CONVERTED_TIMESTAMP_MILLIS,
    FP_CONVERTED_TIMESTAMP_MICROS,
    FP_CONVERTED_UINT_8,
    FP_CONVERTED_UINT_16,
    FP_CONVERTED_UINT_32,
    FP_CONVERTED_UINT_64,
    FP_CONVERTED_JSON = 19,
};

enum {
    FP_ENCODING_PLAIN = 0,
    FP_ENCODING_PLAIN_DICTIONARY = 2,
    FP_ENCODING_RLE = 3,
    FP_ENCODING_BIT_PACKED = 4,
    FP_ENCODING_DELTA = 5,
    FP_ENCODING_DELTA_LENGTH = 6,
    FP_ENCODING_DELTA_BYTES = 7,
    FP_ENCODING_RLE_DICTIONARY = 8,
    FP_ENCODING_STREAM_SPLIT = 9,
    FP_ENCODING_ALP = 10,
};

enum {
    FP_UNCOMPRESSED,
    FP_SNAPPY,
    FP_GZIP,
    FP_LZO,
    FP_BROTLI,
    FP_LZ4_HADOOP,
    FP_ZSTD,
    FP_LZ4_RAW,
};

enum { FP_DATA_PAGE, FP_INDEX_PAGE, FP_DICTIONARY_PAGE, FP_DATA_PAGE_V2 };

/* The field ids of each Thrift struct. */

enum {
    FP_FILE_VERSION = 1,
    FP_FILE_SCHEMA = 2,
    FP_FILE_ROWS = 3,
    FP_FILE_GROUPS = 4,
    FP_FILE_WRITER = 6,
    FP_FILE_ENCRYPTION = 8,
};

enum {
    FP_ELEMENT_TYPE = 1,
    FP_ELEMENT_WIDTH = 2,
    FP_ELEMENT_OCCURRENCE = 3,
    FP_ELEMENT_NAME = 4,
    FP_ELEMENT_CHILDREN = 5,
    FP_ELEMENT_CONVERTED = 6,
    FP_ELEMENT_SCALE = 7,
    FP_ELEMENT_LOGICAL = 10,
};

enum { FP_GROUP_COLUMNS = 1, FP_GROUP_BYTES = 2, FP_GROUP_ROWS = 3 };
enum { FP_COLUMN_FILE = 1, FP_COLUMN_OFFSET = 2, FP_COLUMN_CHUNK = 3 };

enum {
    FP_CHUNK_TYPE = 1,
    FP_CHUNK_ENCODINGS = 2,
    FP_CHUNK_PATH = 3,
    FP_CHUNK_CODEC = 4,
    FP_CHUNK_ENTRIES = 5,
    FP_CHUNK_SIZE = 6,
    FP_CHUNK_STORED_SIZE = 7,
    FP_CHUNK_DATA_OFFSET = 9,
    FP_CHUNK_DICTIONARY_OFFSET = 11,
    FP_CHUNK_STATISTICS = 12,
};

enum { FP_STATISTICS_NULLS = 3 };

enum {
    FP_PAGE_TYPE = 1,
    FP_PAGE_SIZE = 2,
    FP_PAGE_STORED_SIZE = 3,
    FP_PAGE_CRC = 4,
    FP_PAGE_DATA = 5,
    FP_PAGE_DICTIONARY = 7,
    FP_PAGE_DATA_V2 = 8,
};

/* A dictionary page's header has only the first two. */
enum { FP_V1_ENTRIES = 1, FP_V1_ENCODING, FP_V1_DEFINITION_ENCODING, FP_V1_REPETITION_ENCODING };

enum {
    FP_V2_ENTRIES = 1,
    FP_V2_ENCODING = 4,
    FP_V2_DEFINITION_BYTES = 5,
    FP_V2_REPETITION_BYTES = 6,
    FP_V2_IS_COMPRESSED = 7,
};

/* Varints are numbers in groups of seven bits, lowest first. Thrift, Parquet and Snappy use
 * them. */

enum { FP_LONGEST_VARINT = 10, FP_VARINT_CONTINUES = 0x80 };

/* Takes a varint off the front of the bytes. Returns false if they end first, or it is too long. */
static inline bool fp_take_varint(fp_bytes *bytes, uint64_t *value) {
    *value = 0;
    for (size_t i = 0; i < FP_MIN(bytes->size, FP_LONGEST_VARINT); i++) {
        *value |= (uint64_t)(bytes->data[i] % FP_VARINT_CONTINUES) << 7 * i;
        if (bytes->data[i] < FP_VARINT_CONTINUES) {
            *bytes = fp_bytes_after(*bytes, i + 1);
            return true;
        }
    }
    return false;
}

/* Returns the number of bytes written. */
static inline size_t fp_write_varint(uint8_t at[FP_LONGEST_VARINT], uint64_t value) {
    size_t size = 0;
    for (; value >= FP_VARINT_CONTINUES; value >>= 7)
        at[size++] = (uint8_t)(value | FP_VARINT_CONTINUES);
    at[size++] = (uint8_t)value;
    return size;
}

/* Zigzag encoding stores the signed numbers 0, -1, 1, -2, ... as 0, 1, 2, 3, ... */
static inline int64_t fp_from_zigzag(uint64_t value) {
    return (int64_t)(value >> 1 ^ -(value & 1));
}

static inline uint64_t fp_to_zigzag(int64_t value) {
    return (uint64_t)value << 1 ^ -(uint64_t)(value < 0);
}

/* The number of bits needed for values up to `most`. */
static inline int fp_bit_width(uint64_t most) {
    return most ? 64 - __builtin_clzll(most) : 0;
}

/* The types of Thrift's compact protocol. */
enum {
    FP_THRIFT_STOP,
    FP_THRIFT_TRUE,
    FP_THRIFT_FALSE,
    FP_THRIFT_BYTE,
    FP_THRIFT_I16,
    FP_THRIFT_I32,
    FP_THRIFT_I64,
    FP_THRIFT_DOUBLE,
    FP_THRIFT_BINARY,
    FP_THRIFT_LIST,
    FP_THRIFT_SET,
    FP_THRIFT_MAP,
    FP_THRIFT_STRUCT,
    FP_THRIFT_UUID,
};

/* A Thrift list's first byte holds its count if that is less than this. Otherwise a varint
 * follows. */
enum { FP_THRIFT_LONG_LIST = 15 };

#endif
