#include "lib/parquet/page.h"

#include <brotli/decode.h>
#include <errno.h>
#include <lz4.h>
#include <snappy-c.h>
#include <stdlib.h>
#include <zlib.h>
#include <zstd.h>

#include "lib/io/source.h"
#include "lib/parquet/spec.h"
#include "lib/parquet/thrift.h"
#include "lib/util/limits.h"

/* Page headers. */

/* A header's size is not stated, and its statistics may hold whole values. So it is read again,
 * with more bytes each time, until it parses. */
enum { FIRST_HEADER_READ = 512, GROWTH = 8 };

static void take_data_header(fp_page_header *header, const fp_thrift_numbers *details) {
    if (header->type != FP_DATA_PAGE_V2) {
        header->entries = details->of[FP_V1_ENTRIES];
        header->encoding = (int)details->of[FP_V1_ENCODING];
        header->definition_encoding = (int)details->of[FP_V1_DEFINITION_ENCODING];
        header->repetition_encoding = (int)details->of[FP_V1_REPETITION_ENCODING];
        return;
    }
    header->entries = details->of[FP_V2_ENTRIES];
    header->encoding = (int)details->of[FP_V2_ENCODING];
    header->definition_bytes = details->of[FP_V2_DEFINITION_BYTES];
    header->repetition_bytes = details->of[FP_V2_REPETITION_BYTES];
    if (details->has[FP_V2_IS_COMPRESSED])
        header->is_compressed = details->of[FP_V2_IS_COMPRESSED];
}

static bool is_size(int64_t number) {
    return number >= 0 && number <= INT32_MAX;
}

/* `end` is the position in the file at which the bytes of `thrift` end. */
static bool parse_header(fp_thrift *thrift, int64_t end, fp_page_header *header) {
    fp_thrift_numbers numbers = {0}, details = {0};
    for (fp_thrift_field field = {0}; fp_thrift_next(thrift, &field);) {
        if (field.id == FP_PAGE_DATA || field.id == FP_PAGE_DICTIONARY ||
            field.id == FP_PAGE_DATA_V2)
            details = fp_thrift_read_numbers(thrift, field.type);
        else
            fp_thrift_keep_number(thrift, field, &numbers);
    }
    int64_t stored_size = numbers.of[FP_PAGE_STORED_SIZE];
    if (thrift->has_failed || !numbers.has[FP_PAGE_STORED_SIZE] || !is_size(stored_size))
        return false;
    int64_t start = end - (int64_t)thrift->rest.size;
    *header = (fp_page_header){.type = (int)numbers.of[FP_PAGE_TYPE],
                               .start = start,
                               .end = start + stored_size,
                               .size = numbers.of[FP_PAGE_SIZE],
                               .has_crc = numbers.has[FP_PAGE_CRC],
                               .is_compressed = true,
                               .crc = (uint32_t)numbers.of[FP_PAGE_CRC]};
    take_data_header(header, &details);
    if (!is_size(header->size) || !is_size(header->entries))
        return false;
    if (!is_size(header->definition_bytes) || !is_size(header->repetition_bytes))
        return false;
    return header->definition_bytes + header->repetition_bytes <= FP_MIN(header->size, stored_size);
}

static bool read_header(fp_byte_array *memory, fp_source *file, int64_t position,
                        fp_page_header *header, fp_error *error) {
    for (size_t size = FIRST_HEADER_READ; size <= FP_MAX_PAGE_HEADER_BYTES; size *= GROWTH) {
        if (!FP_TRY_RESERVE(memory, size))
            return fp_out_of_memory(error);
        size_t got = fp_source_read(file, position, memory->at, size);
        if (file->failure)
            return fp_fail_to_read(file, error);
        fp_thrift thrift = {.rest = {memory->at, got}};
        if (parse_header(&thrift, position + (int64_t)got, header) && header->end <= file->size)
            return true;
        if (!thrift.ran_out || got < size)
            break;
    }
    return fp_fail(error, FP_CORRUPT, "a page's header is damaged");
}

bool fp_page_header_read(fp_source *file, int64_t position, fp_page_header *header,
                         fp_error *error) {
    fp_byte_array memory = {0};
    file->failure = 0;
    bool ok = read_header(&memory, file, position, header, error);
    free(memory.at);
    return ok;
}

/* Decompressing. Each function returns whether the bytes come to exactly `size`. */

static bool from_snappy(fp_bytes packed, uint8_t *out, size_t size) {
    size_t got = size;
    snappy_status status =
        snappy_uncompress((const char *)packed.data, packed.size, (char *)out, &got);
    return status == SNAPPY_OK && got == size;
}

/* A page may consist of several gzip members. */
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

/* Hadoop puts the decompressed and the compressed size before each block. */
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

/* Writers disagreed on this codec's framing, which is why the format deprecated it. Both are
 * tried. */
static bool from_deprecated_lz4(fp_bytes packed, uint8_t *out, size_t size) {
    return from_lz4_frames(packed, out, size) || from_lz4(packed, out, size);
}

static bool (*const decompressors[])(fp_bytes packed, uint8_t *out, size_t size) = {
    [FP_SNAPPY] = from_snappy, [FP_GZIP] = from_gzip,
    [FP_BROTLI] = from_brotli, [FP_LZ4_HADOOP] = from_deprecated_lz4,
    [FP_ZSTD] = from_zstd,     [FP_LZ4_RAW] = from_lz4,
};

bool fp_check_page_codec(int codec, fp_error *error) {
    if (codec == FP_LZO)
        return fp_fail(error, FP_UNSUPPORTED, "it is compressed with LZO, which is not read");
    if (codec < 0 || codec >= (int)FP_COUNT(decompressors))
        return fp_fail(error, FP_UNSUPPORTED, "it is compressed with an unknown codec, number %d",
                       codec);
    return true;
}

static bool decompress(int codec, fp_bytes packed, uint8_t *out, size_t size) {
    return !size || decompressors[codec](packed, out, size);
}

/* Reading any part of a Snappy stream without decompressing the rest. Snappy's writers compress
 * each block of 64 KiB on its own. The format does not promise that, so a pass over the tags checks
 * it, as far into the stream as is needed. The tags are described in format_description.txt, in
 * google/snappy. */

enum { BLOCK_SIZE = 64 << 10, LONGEST_TAG = 5 };

/* Most blocks of a video are one literal, so the first read is short. */
enum { FIRST_READ = 256, LONGEST_READ = 16 << 10 };

enum { LITERAL, SHORT_COPY, COPY, LONG_COPY };

typedef struct {
    int64_t stored;   /* its size in the stream */
    int64_t length;   /* its size once decompressed */
    int64_t distance; /* how far back the bytes that it copies are */
    bool is_copy;
} element;

static element read_tag(const uint8_t at[LONGEST_TAG]) {
    enum { LONGEST_INLINE = 60, SHORTEST_COPY = 4 };
    int64_t length = at[0] / 4 + 1;
    switch (at[0] % 4) {
    case LITERAL:
        if (length <= LONGEST_INLINE)
            return (element){.stored = 1 + length, .length = length};
        int64_t length_bytes = length - LONGEST_INLINE;
        length = fp_le32(at + 1) % (INT64_C(1) << 8 * length_bytes) + 1;
        return (element){.stored = 1 + length_bytes + length, .length = length};
    case SHORT_COPY:
        return (element){.stored = 2,
                         .length = SHORTEST_COPY + fp_bit_field(at[0], 2, 3),
                         .distance = fp_bit_field(at[0], 5, 3) << 8 | at[1],
                         .is_copy = true};
    case COPY:
        return (element){
            .stored = 3, .length = length, .distance = fp_le16(at + 1), .is_copy = true};
    default:
        return (element){
            .stored = 5, .length = length, .distance = fp_le32(at + 1), .is_copy = true};
    }
}

static int64_t size_of_block(const fp_snappy_blocks *blocks, size_t number) {
    return FP_MIN(blocks->size - (int64_t)number * BLOCK_SIZE, BLOCK_SIZE);
}

static bool add_start(fp_snappy_blocks *blocks, int64_t start) {
    if (fp_ints_try_add(&blocks->starts, start))
        return true;
    blocks->packed->failure = ENOMEM;
    return false;
}

/* Finds the end of the next block, and checks that no copy in it refers to an earlier block. */
static bool check_next_block(fp_snappy_blocks *blocks) {
    uint8_t window[LONGEST_READ];
    int64_t position = blocks->starts.at[blocks->starts.count - 1];
    int64_t size = size_of_block(blocks, blocks->starts.count - 1);
    int64_t produced = 0;
    size_t at = 0, held = 0; /* offsets into `window` */
    for (size_t wanted = FIRST_READ; produced < size;) {
        if (at + LONGEST_TAG > held) {
            at = 0;
            held = fp_source_read(blocks->packed, position, window, wanted - LONGEST_TAG);
            if (!held)
                return false;
            memset(window + held, 0, LONGEST_TAG);
            wanted = FP_MIN(4 * wanted, LONGEST_READ);
        }
        element next = read_tag(window + at);
        if (next.is_copy && (!next.distance || next.distance > produced))
            return false;
        at += (size_t)next.stored;
        position += next.stored;
        produced += next.length;
    }
    return produced == size && position <= blocks->packed->size && add_start(blocks, position);
}

static bool check_preamble(fp_snappy_blocks *blocks) {
    uint8_t head[FP_LONGEST_VARINT];
    size_t got = fp_source_read(blocks->packed, 0, head, sizeof head);
    fp_bytes rest = {head, got};
    uint64_t size;
    if (!fp_take_varint(&rest, &size) || size != (uint64_t)blocks->size)
        return false;
    return add_start(blocks, (int64_t)(got - rest.size));
}

static void start_snappy(fp_snappy_blocks *blocks, fp_source *packed, int64_t size) {
    blocks->packed = packed;
    blocks->size = size;
    blocks->starts.count = 0;
    for (size_t i = 0; i < FP_SNAPPY_KEPT_BLOCKS; i++)
        blocks->kept[i].bytes.count = 0;
}

/* Whether the first `end` bytes lie in independent blocks. If they do not, or they are damaged, the
 * whole stream must be decompressed. */
static bool check_snappy_blocks(fp_snappy_blocks *blocks, int64_t end) {
    if (!blocks->starts.count && !check_preamble(blocks))
        return false;
    while ((int64_t)(blocks->starts.count - 1) * BLOCK_SIZE < end)
        if (!check_next_block(blocks))
            return false;
    return true;
}

/* A block becomes a complete stream once its size is put before it. Returns an errno, or 0. */
static int decompress_block(fp_snappy_blocks *blocks, size_t number, fp_byte_array *out) {
    int64_t start = blocks->starts.at[number];
    size_t stored = (size_t)(blocks->starts.at[number + 1] - start);
    size_t size = (size_t)size_of_block(blocks, number);
    out->count = 0;
    if (!FP_TRY_RESERVE(&blocks->input, FP_LONGEST_VARINT + stored) || !FP_TRY_RESERVE(out, size))
        return ENOMEM;
    uint8_t *input = blocks->input.at;
    size_t filled = fp_write_varint(input, size);
    blocks->packed->failure = 0;
    filled += fp_source_read(blocks->packed, start, input + filled, stored);
    if (blocks->packed->failure)
        return blocks->packed->failure;
    if (!decompress(FP_SNAPPY, (fp_bytes){input, filled}, out->at, size))
        return EIO; /* the file has changed since the block was checked */
    out->count = size;
    return 0;
}

/* Like an fp_storage's read_at, within the blocks that have been checked. */
static int64_t read_snappy_at(fp_snappy_blocks *blocks, int64_t position, void *data, size_t size) {
    size_t number = (size_t)(position / BLOCK_SIZE), offset = (size_t)(position % BLOCK_SIZE);
    size_t slot = 0;
    while (slot < FP_SNAPPY_KEPT_BLOCKS &&
           (!blocks->kept[slot].bytes.count || blocks->kept[slot].number != number))
        slot++;
    if (slot == FP_SNAPPY_KEPT_BLOCKS) {
        slot = blocks->oldest++ % FP_SNAPPY_KEPT_BLOCKS;
        blocks->kept[slot].number = number;
        int failure = decompress_block(blocks, number, &blocks->kept[slot].bytes);
        if (failure)
            return -failure;
    }
    const fp_byte_array *block = &blocks->kept[slot].bytes;
    size = FP_MIN(size, block->count - offset);
    memcpy(data, block->at + offset, size);
    return (int64_t)size;
}

static void free_snappy(fp_snappy_blocks *blocks) {
    fp_ints_free(&blocks->starts);
    free(blocks->input.at);
    for (size_t i = 0; i < FP_SNAPPY_KEPT_BLOCKS; i++)
        free(blocks->kept[i].bytes.at);
}

/* Reading a page, loaded or in range. */

static int64_t read_at(const fp_source *plain, int64_t position, void *data, size_t size) {
    fp_page *page = plain->handle;
    if (page->is_loaded) {
        memcpy(data, page->memory.at + position, size);
        return (int64_t)size;
    }
    if (page->codec == FP_SNAPPY)
        return read_snappy_at(&page->blocks, position, data, size);
    return page->stored.storage->read_at(&page->stored, position, data, size);
}

static const fp_storage storage = {.read_at = read_at};

void fp_page_start(fp_page *page, fp_source *file, const fp_page_header *header, int codec) {
    if (page->file == file && page->header.start == header->start)
        return;
    int64_t levels = header->repetition_bytes + header->definition_bytes;
    page->header = *header;
    page->file = file;
    page->codec = header->is_compressed ? codec : FP_UNCOMPRESSED;
    page->stored =
        fp_source_slice(file, header->start + levels, header->end - header->start - levels);
    int64_t size = page->codec == FP_UNCOMPRESSED ? page->stored.size : header->size - levels;
    page->plain = (fp_source){
        .storage = &storage, .size = size, .remote_fault = file->remote_fault, .handle = page};
    page->is_loaded = page->is_damaged = false;
    page->first_value = 0;
    page->value_starts.count = 0;
    start_snappy(&page->blocks, &page->stored, page->plain.size);
}

/* Reads the page's body. It takes several reads, so that the heartbeat shows progress. */
static bool read_stored(fp_page *page, fp_byte_array *bytes, fp_error *error) {
    enum { STEP = 16 << 20 };
    const fp_page_header *header = &page->header;
    size_t size = (size_t)(header->end - header->start);
    bytes->count = 0;
    if (!FP_TRY_RESERVE(bytes, size))
        return fp_out_of_memory(error);
    page->file->failure = 0;
    for (size_t got = 1; got && bytes->count < size; bytes->count += got)
        got = fp_source_read(page->file, header->start + (int64_t)bytes->count,
                             bytes->at + bytes->count, FP_MIN(size - bytes->count, STEP));
    if (page->file->failure)
        return fp_fail_to_read(page->file, error);
    if (bytes->count < size)
        return fp_fail_on_page(error);
    if (header->has_crc && crc32(0, bytes->at, (uInt)size) != header->crc)
        return fp_fail(error, FP_CORRUPT, "a page does not match its checksum");
    return true;
}

static bool load_with_buffer(fp_page *page, fp_byte_array *input, fp_error *error) {
    size_t size = (size_t)page->plain.size, stored_size = (size_t)page->stored.size;
    if (!read_stored(page, input, error))
        return false;
    fp_bytes stored = {input->at + input->count - stored_size, stored_size};
    page->memory.count = 0;
    if (page->codec == FP_UNCOMPRESSED) {
        memmove(page->memory.at, stored.data, size);
    } else {
        if (!FP_TRY_RESERVE(&page->memory, size))
            return fp_out_of_memory(error);
        if (!decompress(page->codec, stored, page->memory.at, size))
            return fp_fail_on_page(error);
    }
    page->memory.count = size;
    return true;
}

bool fp_page_load(fp_page *page, fp_error *error) {
    if (page->is_loaded)
        return true;
    if (page->is_damaged)
        return fp_fail_on_page(error);
    if (FP_MAX(page->plain.size, page->stored.size) > FP_MAX_PAGE_BYTES)
        return fp_fail(error, FP_UNSUPPORTED,
                       "a page is past the limit of %d MiB: write smaller row groups",
                       FP_MAX_PAGE_BYTES >> 20);
    fp_byte_array packed = {0};
    fp_byte_array *input = page->codec == FP_UNCOMPRESSED ? &page->memory : &packed;
    page->is_loaded = load_with_buffer(page, input, error);
    page->is_damaged = !page->is_loaded && error->cause == FP_CORRUPT;
    free(packed.at);
    return page->is_loaded;
}

bool fp_page_make_readable(fp_page *page, int64_t end, fp_error *error) {
    if (end > page->plain.size)
        return fp_fail_on_page(error);
    if (page->is_loaded || page->codec == FP_UNCOMPRESSED)
        return true;
    page->stored.failure = 0;
    if (page->codec == FP_SNAPPY && check_snappy_blocks(&page->blocks, end))
        return true;
    if (page->stored.failure)
        return fp_fail_to_read(&page->stored, error);
    return fp_page_load(page, error);
}

bool fp_page_read(fp_page *page, int64_t position, void *data, size_t size, fp_error *error) {
    if (!fp_page_make_readable(page, position + (int64_t)size, error))
        return false;
    page->plain.failure = 0;
    page->plain.heartbeat = page->file->heartbeat;
    if (fp_source_read(&page->plain, position, data, size) == size)
        return true;
    return page->plain.failure ? fp_fail_to_read(&page->plain, error) : fp_fail_on_page(error);
}

/* Finds the start of one more value, which is the end of the value before it. */
static bool add_value_start(fp_page *page, fp_error *error) {
    fp_ints *starts = &page->value_starts;
    int64_t start = page->first_value;
    if (starts->count) {
        uint8_t length[FP_PARQUET_LENGTH_SIZE];
        start = starts->at[starts->count - 1];
        if (page->is_loaded && start + FP_PARQUET_LENGTH_SIZE <= page->plain.size)
            memcpy(length, page->memory.at + start, sizeof length);
        else if (!fp_page_read(page, start, length, sizeof length, error))
            return false;
        start += FP_PARQUET_LENGTH_SIZE + (int64_t)fp_le32(length);
    }
    if (start > page->plain.size)
        return fp_fail_on_page(error);
    return fp_ints_try_add(starts, start) || fp_out_of_memory(error);
}

bool fp_page_find_value(fp_page *page, size_t width, int64_t number, fp_range *range,
                        fp_error *error) {
    const fp_ints *starts = &page->value_starts;
    if (number >= page->header.entries)
        return fp_fail_on_page(error);
    if (width) {
        int64_t start = page->first_value + number * (int64_t)width;
        *range = (fp_range){.start = start, .end = start + (int64_t)width};
    } else {
        while ((int64_t)starts->count < number + 2)
            if (!add_value_start(page, error))
                return false;
        *range = (fp_range){.start = starts->at[number] + FP_PARQUET_LENGTH_SIZE,
                            .end = starts->at[number + 1]};
    }
    return fp_page_make_readable(page, range->end, error);
}

void fp_page_free(fp_page *page) {
    free(page->memory.at);
    free_snappy(&page->blocks);
    fp_ints_free(&page->value_starts);
}
