#include "media/container.h"

#include "media/mp4/box.h"

enum { TS_PACKET = 188, TS_SYNC = 0x47, EBML_HEADER = 0x1a45dfa3, EBML_SEGMENT = 0x18538067 };

/* A camcorder's M2TS has four more bytes before each packet. 0 for no transport stream. */
static size_t ts_packet_size(const fp_buffer *head) {
    for (size_t extra = 0; extra <= 4; extra += 4) {
        size_t size = TS_PACKET + extra, packets = FP_MIN(head->size / size, 16), synced = 0;
        while (synced < packets && head->data[synced * size + extra] == TS_SYNC)
            synced++;
        if (synced == packets && packets >= 4)
            return size;
    }
    return 0;
}

fp_container fp_container_of(const fp_reader *reader) {
    const uint8_t *head = (const uint8_t *)reader->head.data;
    if (reader->head.size < 12)
        return FP_OTHER_CONTAINER;
    uint32_t type = fp_be32(head + 4);
    /* The first byte of a size tells these from text that happens to hold the word. */
    if (type == fp_tag("ftyp") ||
        (head[0] < 9 && (type == fp_tag("moov") || type == fp_tag("mdat") ||
                         type == fp_tag("wide") || type == fp_tag("styp"))))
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

static bool mp4_ends_early(fp_reader *reader) {
    fp_top_box box = {0};
    while (fp_top_box_next(reader, &box))
        continue;
    return box.cut;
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

static bool matroska_ends_early(fp_reader *reader) {
    fp_bytes head = fp_reader_get(reader, 0, 0, 0);
    size_t at = 4;
    int64_t header_size = read_ebml_size(head, &at);
    if (header_size < 0 || (at += (size_t)header_size) + 4 > head.size ||
        fp_be32(head.data + at) != EBML_SEGMENT)
        return false;
    at += 4;
    int64_t segment_size = read_ebml_size(head, &at);
    return segment_size > reader->file->size - (int64_t)at;
}

/* A large AVI is several RIFF chunks, and a streamed one leaves the size at 0 or all ones. */
static bool avi_ends_early(fp_reader *reader) {
    for (int64_t at = 0;;) {
        fp_bytes chunk = fp_reader_get(reader, at, 8, 0);
        if (chunk.size < 8 || fp_be32(chunk.data) != fp_tag("RIFF"))
            return false;
        int64_t size = __builtin_bswap32(fp_be32(chunk.data + 4));
        if (!size || size == UINT32_MAX)
            return false;
        if ((at += 8 + size) > reader->file->size)
            return true;
    }
}

/* A whole file ends with the size of its last tag, which that tag's header repeats. */
static bool flv_ends_early(fp_reader *reader) {
    enum { TAG_HEADER = 11 };
    int64_t end = reader->file->size - 4;
    fp_bytes bytes = fp_reader_get(reader, end, 4, 0);
    int64_t size = bytes.size < 4 ? end : fp_be32(bytes.data);
    bytes = fp_reader_get(reader, end - size, 4, 0);
    return size && (bytes.size < 4 || (fp_be32(bytes.data) & 0xffffff) + TAG_HEADER != size);
}

bool fp_container_ends_early(fp_container container, fp_reader *reader) {
    switch (container) {
    case FP_MP4:
        return mp4_ends_early(reader);
    case FP_MATROSKA:
        return matroska_ends_early(reader);
    case FP_AVI:
        return avi_ends_early(reader);
    case FP_TS:
        return (size_t)reader->file->size % FP_MAX(ts_packet_size(&reader->head), 1) != 0;
    case FP_FLV:
        return flv_ends_early(reader);
    default:
        return false;
    }
}
