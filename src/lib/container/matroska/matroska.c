/* Matroska and WebM (RFC 9559): EBML elements, and the top level of a file. */
#include "lib/container/matroska/matroska.h"

enum { LONGEST_ID = 4, LONGEST_NUMBER = 8 };

/* The length of a variable-length integer that starts with this byte; above 8 if it is invalid. */
static size_t length_of(uint8_t first) {
    return first ? (size_t)__builtin_clz(first) - 23 : LONGEST_NUMBER + 1;
}

static uint64_t all_ones(size_t length) {
    return (UINT64_C(1) << 7 * length) - 1;
}

uint64_t fp_ebml_unsigned(fp_bytes body) {
    if (body.size > LONGEST_NUMBER)
        return UINT64_MAX;
    uint64_t number = 0;
    for (size_t i = 0; i < body.size; i++)
        number = number << 8 | body.data[i];
    return number;
}

bool fp_ebml_take_number(fp_bytes *rest, uint64_t *number) {
    size_t length = rest->size ? length_of(rest->data[0]) : SIZE_MAX;
    if (length > LONGEST_NUMBER || length > rest->size)
        return false;
    *number = fp_ebml_unsigned((fp_bytes){rest->data, length}) & all_ones(length);
    *rest = fp_bytes_after(*rest, length);
    return true;
}

fp_ending fp_element_read(fp_bytes bytes, int64_t position, fp_element *element) {
    if (!bytes.size)
        return FP_END_CUT;
    size_t id_length = length_of(bytes.data[0]);
    if (id_length > LONGEST_ID)
        return FP_END_DAMAGED;
    fp_bytes rest = fp_bytes_after(bytes, id_length);
    if (rest.size && !rest.data[0])
        return FP_END_DAMAGED;
    uint64_t size;
    if (!fp_ebml_take_number(&rest, &size))
        return FP_END_CUT;
    size_t length = bytes.size - rest.size;
    element->id = (uint32_t)fp_ebml_unsigned((fp_bytes){bytes.data, id_length});
    element->body = position + (int64_t)length;
    element->size = size == all_ones(length - id_length) ? FP_UNKNOWN_SIZE : (int64_t)size;
    return FP_END_WHOLE;
}

bool fp_child_next(fp_bytes *rest, fp_child *child) {
    fp_element element;
    if (fp_element_read(*rest, 0, &element) != FP_END_WHOLE || element.size == FP_UNKNOWN_SIZE)
        return false;
    if (element.size > (int64_t)rest->size - element.body)
        return false;
    *child = (fp_child){element.id, {rest->data + element.body, (size_t)element.size}};
    *rest = fp_bytes_after(*rest, (size_t)(element.body + element.size));
    return true;
}

/* The file ------------------------------------------------------------------------------------ */

enum {
    EBML_HEADER = 0x1a45dfa3,
    SEGMENT = 0x18538067,
    SEEK_HEAD = 0x114d9b74,
    INFO = 0x1549a966,
    TRACKS = 0x1654ae6b,
    CUES = 0x1c53bb6b,
    TAGS = 0x1254c367,
    CHAPTERS = 0x1043a770,
    ATTACHMENTS = 0x1941a469,
};

static bool detect(fp_bytes head) {
    return fp_be32(head.data) == EBML_HEADER;
}

static bool find_segment(fp_bytes head, fp_element *segment) {
    fp_element header;
    if (fp_element_read(head, 0, &header) != FP_END_WHOLE || header.size == FP_UNKNOWN_SIZE)
        return false;
    int64_t start = header.body + header.size;
    fp_bytes rest = fp_bytes_after(head, (size_t)start);
    return fp_element_read(rest, start, segment) == FP_END_WHOLE && segment->id == SEGMENT;
}

/* A live stream leaves its size unknown. */
static fp_ending check_ending(fp_reader *reader) {
    fp_element segment;
    if (!find_segment(fp_reader_head(reader), &segment) || segment.size == FP_UNKNOWN_SIZE)
        return FP_END_UNKNOWN;
    return segment.size > reader->source->size - segment.body ? FP_END_CUT : FP_END_WHOLE;
}

/* Checks the EBML header. FFmpeg refuses a file that needs a newer version of the format. */
static bool is_readable(fp_bytes head) {
    enum { READ_VERSION = 0x42f7, MAX_ID_LENGTH = 0x42f2, MAX_SIZE_LENGTH = 0x42f3 };
    enum { DOCUMENT_TYPE = 0x4282, DOCUMENT_READ_VERSION = 0x4285 };
    fp_child header, child;
    bool has_type = false, is_too_new = false;
    if (!fp_child_next(&head, &header))
        return false;
    while (fp_child_next(&header.body, &child)) {
        uint64_t value = fp_ebml_unsigned(child.body);
        has_type |= child.id == DOCUMENT_TYPE && child.body.size;
        is_too_new |=
            (child.id == READ_VERSION && value > 1) || (child.id == MAX_ID_LENGTH && value > 4);
        is_too_new |= child.id == MAX_SIZE_LENGTH && value > 8;
        is_too_new |= child.id == DOCUMENT_READ_VERSION && value > 3;
    }
    return has_type && !is_too_new && !header.body.size;
}

static bool read_header_element(fp_segment *segment, fp_element element) {
    enum { LARGEST_HEADER = 1 << 24 };
    bool is_info = element.id == INFO;
    bool was_read = is_info ? segment->tick_nanoseconds : segment->track_count;
    if (was_read || element.size > LARGEST_HEADER)
        return fp_decline(segment->index, "a header that comes twice or is too large");
    fp_bytes body = fp_reader_scan(segment->reader, element.body, (size_t)element.size);
    body.size = FP_MIN(body.size, (size_t)element.size);
    return is_info ? fp_matroska_read_info(segment, body) : fp_matroska_read_tracks(segment, body);
}

/* Sets *end to where the element ends. */
static bool read_top_element(fp_segment *segment, fp_element element, int64_t *end) {
    static const uint32_t skipped[] = {SEEK_HEAD,   CUES,         TAGS,       CHAPTERS,
                                       ATTACHMENTS, FP_EBML_VOID, FP_EBML_CRC};
    *end = element.body + element.size;
    if (element.id == INFO || element.id == TRACKS)
        return read_header_element(segment, element);
    if (element.id == FP_CLUSTER && (!segment->tick_nanoseconds || !segment->track_count))
        return fp_decline(segment->index, "media before the headers");
    if (element.id == FP_CLUSTER)
        return fp_matroska_read_cluster(segment, element, end);
    for (size_t i = 0; i < FP_COUNT(skipped); i++)
        if (element.id == skipped[i])
            return true;
    return fp_decline(segment->index, "an unknown element in the segment");
}

/* The cues list only some keyframes, so this walks every block. */
static bool read_index(fp_reader *reader, fp_index *index) {
    fp_segment segment = {.reader = reader, .index = index, .end = reader->source->size};
    fp_element element;
    if (!is_readable(fp_reader_head(reader)) || !find_segment(fp_reader_head(reader), &element))
        return fp_decline(index, "an unusual EBML header");
    if (element.size != FP_UNKNOWN_SIZE && element.size > segment.end - element.body)
        return fp_decline(index, "the file is truncated");
    if (element.size != FP_UNKNOWN_SIZE && element.size < segment.end - element.body)
        return fp_decline(index, "bytes behind the segment");
    for (int64_t at = element.body; at < segment.end;) {
        if (!fp_matroska_element_at(&segment, at, segment.end, &element))
            return false;
        if (!read_top_element(&segment, element, &at))
            return false;
    }
    return index->entries.count || fp_decline(index, "no video packets");
}

/* Every element down to the blocks must lie inside its parent. A cluster of unknown size ends
 * with the segment, so later clusters are treated as its children. */
static fp_ending check_structure(fp_reader *reader) {
    enum { SEGMENT_LEVEL, CLUSTER_LEVEL, GROUP_LEVEL };
    fp_element each;
    if (!find_segment(fp_reader_head(reader), &each))
        return FP_END_UNKNOWN;
    int64_t ends[GROUP_LEVEL + 1] = {each.size == FP_UNKNOWN_SIZE ? INT64_MAX
                                                                  : each.body + each.size};
    int64_t at = each.body;
    for (int level = SEGMENT_LEVEL; at < FP_MIN(ends[SEGMENT_LEVEL], reader->source->size);) {
        while (at == ends[level])
            level--;
        fp_bytes bytes = fp_reader_scan(reader, at, FP_LONGEST_ELEMENT_HEADER);
        fp_ending header = fp_element_read(bytes, at, &each);
        if (header != FP_END_WHOLE)
            return header;
        bool is_unbounded = each.size == FP_UNKNOWN_SIZE;
        int64_t end = is_unbounded ? each.body : each.body + each.size;
        if (end > ends[level] || (is_unbounded && each.id != FP_CLUSTER))
            return FP_END_DAMAGED;
        bool holds_blocks =
            level < GROUP_LEVEL && (each.id == FP_CLUSTER || each.id == FP_BLOCK_GROUP);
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
    .read_index = read_index,
    .check_ending = check_ending,
    .check_structure = check_structure,
    .find_codec_name = find_codec_name,
    .demuxer = "matroska",
    .describes_streams = true,
    .reads_packets_on_open = true,
    .seeks_exactly = true,
};
