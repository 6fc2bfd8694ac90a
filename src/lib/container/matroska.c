/* Matroska and WebM (RFC 9559), whose elements are those of EBML (RFC 8794). */
#include "lib/container/container.h"

enum { EBML_HEADER = 0x1a45dfa3, SEGMENT = 0x18538067, CLUSTER = 0x1f43b675, BLOCK_GROUP = 0xa0 };
enum { LONGEST_ID = 4, LONGEST_SIZE = 8, UNKNOWN_SIZE = -1 };

static bool detect(fp_bytes head) {
    return fp_be32(head.data) == EBML_HEADER;
}

typedef struct {
    uint32_t id;
    int64_t body, size; /* the size may be UNKNOWN_SIZE, as in a live stream */
} element;

/* Of a number that starts with this byte; above 8 for none. */
static size_t length_of(uint8_t first) {
    size_t length = 1;
    while (length <= LONGEST_SIZE && !fp_bit_field(first, (unsigned)(LONGEST_SIZE - length), 1))
        length++;
    return length;
}

static uint64_t read_number(const uint8_t *at, size_t length) {
    uint64_t number = 0;
    while (length--)
        number = number << 8 | *at++;
    return number;
}

/* Returns FP_END_WHOLE for a sound header. */
static fp_ending read_element(fp_bytes bytes, int64_t position, element *found) {
    if (!bytes.size)
        return FP_END_CUT;
    size_t id_length = length_of(bytes.data[0]);
    if (id_length > LONGEST_ID)
        return FP_END_DAMAGED;
    if (bytes.size <= id_length)
        return FP_END_CUT;
    size_t size_length = length_of(bytes.data[id_length]);
    if (size_length > LONGEST_SIZE)
        return FP_END_DAMAGED;
    if (bytes.size < id_length + size_length)
        return FP_END_CUT;

    uint64_t all_ones = (UINT64_C(1) << 7 * size_length) - 1;
    uint64_t size = read_number(bytes.data + id_length, size_length) & all_ones;
    *found = (element){.id = (uint32_t)read_number(bytes.data, id_length),
                       .body = position + (int64_t)(id_length + size_length),
                       .size = size == all_ones ? UNKNOWN_SIZE : (int64_t)size};
    return FP_END_WHOLE;
}

static bool find_segment(fp_bytes head, element *segment) {
    element header;
    if (read_element(head, 0, &header) != FP_END_WHOLE || header.size == UNKNOWN_SIZE)
        return false;
    int64_t start = header.body + header.size;
    fp_bytes rest = fp_bytes_after(head, (size_t)start);
    return read_element(rest, start, segment) == FP_END_WHOLE && segment->id == SEGMENT;
}

/* A live stream leaves its size unknown. */
static fp_ending check_ending(fp_reader *reader) {
    element segment;
    if (!find_segment(fp_reader_head(reader), &segment) || segment.size == UNKNOWN_SIZE)
        return FP_END_UNKNOWN;
    return segment.size > reader->source->size - segment.body ? FP_END_CUT : FP_END_WHOLE;
}

/* Every element down to the blocks must lie inside the one that holds it. A cluster of unknown size
 * ends with the segment, so the later clusters pass for its children. */
static fp_ending check_structure(fp_reader *reader) {
    enum { SEGMENT_LEVEL, CLUSTER_LEVEL, GROUP_LEVEL, READ_AHEAD = 64 << 10 };
    element each;
    if (!find_segment(fp_reader_head(reader), &each))
        return FP_END_UNKNOWN;
    int64_t ends[GROUP_LEVEL + 1] = {each.size == UNKNOWN_SIZE ? INT64_MAX : each.body + each.size};
    int64_t at = each.body;
    for (int level = SEGMENT_LEVEL; at < FP_MIN(ends[SEGMENT_LEVEL], reader->source->size);) {
        while (at == ends[level])
            level--;
        fp_bytes bytes = fp_reader_get(reader, at, LONGEST_ID + LONGEST_SIZE, READ_AHEAD);
        fp_ending header = read_element(bytes, at, &each);
        if (header != FP_END_WHOLE)
            return header;
        bool is_unbounded = each.size == UNKNOWN_SIZE;
        int64_t end = is_unbounded ? each.body : each.body + each.size;
        if (end > ends[level] || (is_unbounded && each.id != CLUSTER))
            return FP_END_DAMAGED;
        bool holds_blocks = level < GROUP_LEVEL && (each.id == CLUSTER || each.id == BLOCK_GROUP);
        if (holds_blocks)
            ends[++level] = end;
        at = holds_blocks ? each.body : end;
    }
    return at > reader->source->size ? FP_END_CUT : FP_END_WHOLE;
}

/* The first CodecID element of a video track, which libav does not pass on. */
static fp_text find_codec_name(fp_bytes head) {
    enum { CODEC_ID = 0x86, ONE_BYTE_SIZE = 0x80 };
    for (size_t at = 0; at + 4 <= head.size; at++) {
        const uint8_t *found = head.data + at;
        if (found[0] != CODEC_ID || found[1] < ONE_BYTE_SIZE || memcmp(found + 2, "V_", 2) != 0)
            continue;
        size_t size = found[1] - ONE_BYTE_SIZE;
        return (fp_text){(const char *)found + 2, FP_MIN(size, head.size - at - 2)};
    }
    return fp_text_of("unnamed");
}

const fp_container fp_matroska_container = {
    .detect = detect,
    .check_ending = check_ending,
    .check_structure = check_structure,
    .find_codec_name = find_codec_name,
    .demuxer = "matroska",
    .describes_streams = true,
    .reads_packets_on_open = true,
    .seeks_exactly = true,
};
