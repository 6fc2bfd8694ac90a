#include "lib/container/container.h"

#include "lib/container/mp4/track.h"
#include "lib/util/text.h"

enum { TS_PACKET = 188, TS_SYNC = 0x47, EBML_HEADER = 0x1a45dfa3, EBML_SEGMENT = 0x18538067 };

/* A camcorder's M2TS has four more bytes before each packet. */
size_t fp_ts_packet_size(fp_bytes head) {
    enum { FEWEST_PACKETS = 4, MOST_PACKETS = 16 };
    for (size_t size = TS_PACKET; size <= TS_PACKET + 4; size += 4) {
        size_t packets = FP_MIN(head.size / size, MOST_PACKETS);
        if (packets >= FEWEST_PACKETS &&
            fp_ts_is_in_sync(size, 0, (fp_bytes){head.data, packets * size}))
            return size;
    }
    return 0;
}

bool fp_ts_is_in_sync(size_t packet_size, int64_t position, fp_bytes bytes) {
    size_t into_packet = ((size_t)position + TS_PACKET) % packet_size;
    for (size_t at = (packet_size - into_packet) % packet_size; at < bytes.size; at += packet_size)
        if (bytes.data[at] != TS_SYNC)
            return false;
    return true;
}

static size_t ts_packet_size(const fp_buffer *head) {
    return fp_ts_packet_size((fp_bytes){(const uint8_t *)head->data, head->size});
}

static bool starts_as_mp4(const uint8_t *head) {
    static const char *const types[] = {"moov", "mdat", "wide", "styp", "free",
                                        "skip", "junk", "pnot", "uuid"};
    uint32_t type = fp_be32(head + 4);
    /* The first byte of a size tells these from text that happens to hold the word. */
    for (size_t i = 0; head[0] < '\t' && i < FP_COUNT(types); i++)
        if (type == fp_tag(types[i]))
            return true;
    return type == fp_tag("ftyp");
}

fp_container fp_container_of(const fp_reader *reader) {
    const uint8_t *head = (const uint8_t *)reader->head.data;
    if (reader->head.size < 12)
        return FP_OTHER_CONTAINER;
    if (starts_as_mp4(head))
        return FP_MP4;
    if (fp_be32(head) == EBML_HEADER)
        return FP_MATROSKA;
    if (fp_be32(head) == fp_tag("RIFF") && fp_be32(head + 8) == fp_tag("AVI "))
        return FP_AVI;
    if (fp_be32(head) == fp_tag("FLV\1"))
        return FP_FLV;
    return ts_packet_size(&reader->head) ? FP_TS : FP_OTHER_CONTAINER;
}

const char *fp_container_demuxer(fp_container container) {
    static const char *const names[] = {[FP_MP4] = "mov",
                                        [FP_MATROSKA] = "matroska",
                                        [FP_AVI] = "avi",
                                        [FP_TS] = "mpegts",
                                        [FP_FLV] = "flv"};
    return names[container];
}

/* Whole boxes do not prove that the samples which they list are there. */
static fp_ending mp4_ending(fp_reader *reader) {
    enum { LONGEST_TRAILER = 1024 }; /* such as a tag, which is no box */
    fp_top_box box = {0};
    bool has_fragments = false;
    while (fp_top_box_next(reader, &box))
        has_fragments |= box.type == fp_tag("moof");
    if (box.cut)
        return FP_END_CUT;
    /* FFmpeg stops at a box that was overwritten, and says nothing of the fragments behind it. */
    bool stops_early = !box.type || reader->file->size - box.end > LONGEST_TRAILER;
    return has_fragments && stops_early ? FP_END_DAMAGED : FP_END_UNKNOWN;
}

/* Moves *at past an element's size, and returns it; -1 where it is unknown, as in a live stream. */
static int64_t read_ebml_size(fp_bytes head, size_t *at) {
    if (*at + 8 > head.size || !head.data[*at])
        return -1;
    int length = __builtin_clz(head.data[*at]) - 23;
    uint64_t all_ones = (UINT64_C(1) << 7 * length) - 1;
    uint64_t size = fp_be64(head.data + *at) >> (64 - 8 * length) & all_ones;
    *at += (size_t)length;
    return size == all_ones ? -1 : (int64_t)size;
}

static fp_ending matroska_ending(fp_reader *reader) {
    fp_bytes head = fp_reader_get(reader, 0, 0, 0);
    size_t at = 4;
    int64_t header_size = read_ebml_size(head, &at);
    if (header_size < 0 || (at += (size_t)header_size) + 4 > head.size ||
        fp_be32(head.data + at) != EBML_SEGMENT)
        return FP_END_UNKNOWN;
    at += 4;
    int64_t segment_size = read_ebml_size(head, &at);
    if (segment_size < 0)
        return FP_END_UNKNOWN;
    return segment_size > reader->file->size - (int64_t)at ? FP_END_CUT : FP_END_WHOLE;
}

/* A large AVI is several RIFF chunks, and a streamed one leaves the size at 0 or all ones. */
static fp_ending avi_ending(fp_reader *reader) {
    for (int64_t at = 0;;) {
        fp_bytes chunk = fp_reader_get(reader, at, 8, 0);
        if (chunk.size < 8 || fp_be32(chunk.data) != fp_tag("RIFF"))
            return FP_END_WHOLE;
        int64_t size = __builtin_bswap32(fp_be32(chunk.data + 4));
        if (!size || size == UINT32_MAX)
            return FP_END_UNKNOWN;
        if ((at += 8 + size) > reader->file->size)
            return FP_END_CUT;
    }
}

/* A whole file ends with the size of its last tag, which that tag's header repeats. */
static fp_ending flv_ending(fp_reader *reader) {
    enum { TAG_HEADER = 11 };
    int64_t end = reader->file->size - 4;
    fp_bytes bytes = fp_reader_get(reader, end, 4, 0);
    int64_t size = bytes.size < 4 ? end : fp_be32(bytes.data);
    bytes = fp_reader_get(reader, end - size, 4, 0);
    if (!size)
        return FP_END_UNKNOWN;
    bool repeated = bytes.size >= 4 && (fp_be32(bytes.data) & 0xffffff) + TAG_HEADER == size;
    return repeated ? FP_END_WHOLE : FP_END_CUT;
}

static fp_ending ts_ending(fp_reader *reader) {
    enum { LAST_PACKETS = 3 };
    size_t size = ts_packet_size(&reader->head);
    if (!size || (size_t)reader->file->size % size == 0)
        return FP_END_WHOLE;
    size_t tail_size = LAST_PACKETS * size;
    fp_bytes tail = fp_reader_get(reader, reader->file->size - (int64_t)tail_size, tail_size, 0);
    tail.size = FP_MIN(tail.size, tail_size);
    return fp_ts_is_in_sync(size, 0, tail) ? FP_END_DAMAGED : FP_END_CUT;
}

fp_ending fp_container_ending(fp_container container, fp_reader *reader) {
    switch (container) {
    case FP_MP4:
        return mp4_ending(reader);
    case FP_MATROSKA:
        return matroska_ending(reader);
    case FP_AVI:
        return avi_ending(reader);
    case FP_TS:
        return ts_ending(reader);
    case FP_FLV:
        return flv_ending(reader);
    default:
        return FP_END_UNKNOWN;
    }
}

static bool mp4_is_encrypted(fp_reader *reader) {
    for (fp_top_box box = {0}; fp_top_box_next(reader, &box);) {
        size_t size = (size_t)(box.end - box.body);
        if (box.type != fp_tag("moov") || size > FP_MP4_MAX_INDEX_BYTES)
            continue;
        fp_bytes moov = fp_reader_get(reader, box.body, size, 0);
        moov.size = FP_MIN(moov.size, size);
        return fp_mp4_protects_video(moov);
    }
    return false;
}

/* Most packets, since damage sets the bits of some. */
static bool ts_is_scrambled(const fp_buffer *head) {
    enum { SCRAMBLED = 0x80 };
    size_t size = ts_packet_size(head), scrambled = 0;
    for (size_t at = size - TS_PACKET; size && at + TS_PACKET <= head->size; at += size)
        scrambled += head->data[at] == TS_SYNC && (uint8_t)head->data[at + 3] & SCRAMBLED;
    return size && scrambled * 2 > head->size / size;
}

/* By the GUIDs of ASF's Content Encryption Object and its extended form. */
static bool asf_is_encrypted(const fp_buffer *head) {
    static const char header[] = "\x30\x26\xb2\x75\x8e\x66\xcf\x11";
    static const char *const objects[] = {"\xfb\xb3\x11\x22\x23\xbd\xd2\x11",
                                          "\x14\xe6\x8a\x29\x22\x26\x17\x4c"};
    if (!fp_text_starts(fp_buffer_text(head), header))
        return false;
    for (size_t i = 0; i < FP_COUNT(objects); i++)
        if (memmem(head->data, head->size, objects[i], strlen(objects[i])))
            return true;
    return false;
}

bool fp_container_is_encrypted(fp_container container, fp_reader *reader) {
    if (container == FP_MP4)
        return mp4_is_encrypted(reader);
    return container == FP_TS ? ts_is_scrambled(&reader->head) : asf_is_encrypted(&reader->head);
}
