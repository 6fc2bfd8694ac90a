/* The tags are those of format_description.txt, in google/snappy. */
#include "lib/parquet/snappy_blocks.h"

#include <errno.h>
#include <stdlib.h>

#include "lib/parquet/decompress.h"
#include "lib/parquet/spec.h"
#include "lib/parquet/varint.h"

enum { BLOCK_SIZE = 64 << 10, LONGEST_TAG = 5 };

/* Most blocks of a video are one literal, so the first read is short. */
enum { FIRST_READ = 256, LONGEST_READ = 16 << 10 };

enum { LITERAL, SHORT_COPY, COPY, LONG_COPY };

typedef struct {
    int64_t stored;   /* its bytes in the stream */
    int64_t length;   /* of what it gives */
    int64_t distance; /* back to what it copies */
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

static bool check_next_block(fp_snappy_blocks *blocks) {
    uint8_t window[LONGEST_READ];
    int64_t position = blocks->starts.at[blocks->starts.count - 1];
    int64_t size = size_of_block(blocks, blocks->starts.count - 1);
    int64_t given = 0;
    size_t at = 0, held = 0; /* in the window */
    for (size_t wanted = FIRST_READ; given < size;) {
        if (at + LONGEST_TAG > held) {
            at = 0;
            held = fp_source_read(blocks->packed, position, window, wanted - LONGEST_TAG);
            if (!held)
                return false;
            memset(window + held, 0, LONGEST_TAG);
            wanted = FP_MIN(4 * wanted, LONGEST_READ);
        }
        element next = read_tag(window + at);
        if (next.is_copy && (!next.distance || next.distance > given))
            return false;
        at += (size_t)next.stored;
        position += next.stored;
        given += next.length;
    }
    return given == size && position <= blocks->packed->size && add_start(blocks, position);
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

void fp_snappy_start(fp_snappy_blocks *blocks, fp_source *packed, int64_t size) {
    blocks->packed = packed;
    blocks->size = size;
    blocks->starts.count = 0;
    for (size_t i = 0; i < FP_SNAPPY_KEPT_BLOCKS; i++)
        blocks->kept[i].bytes.count = 0;
}

bool fp_snappy_reach(fp_snappy_blocks *blocks, int64_t end) {
    if (!blocks->starts.count && !check_preamble(blocks))
        return false;
    while ((int64_t)(blocks->starts.count - 1) * BLOCK_SIZE < end)
        if (!check_next_block(blocks))
            return false;
    return true;
}

/* With a preamble of its own, a block is a stream. Returns an errno, or 0. */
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
    if (!fp_decompress(FP_SNAPPY, (fp_bytes){input, filled}, out->at, size))
        return EIO; /* it has changed since it was checked */
    out->count = size;
    return 0;
}

int64_t fp_snappy_read_at(fp_snappy_blocks *blocks, int64_t position, void *data, size_t size) {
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

void fp_snappy_free(fp_snappy_blocks *blocks) {
    fp_ints_free(&blocks->starts);
    free(blocks->input.at);
    for (size_t i = 0; i < FP_SNAPPY_KEPT_BLOCKS; i++)
        free(blocks->kept[i].bytes.at);
}
