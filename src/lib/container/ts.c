/* MPEG transport streams (ITU-T H.222.0). */
#include "lib/container/container.h"

enum { TS_PACKET = 188, TS_SYNC = 0x47, SAMPLE_AES_STREAM_TYPE = 0xdb };

/* Whether each packet that starts in these bytes, from `position` on, has its sync byte. */
static bool is_in_sync(size_t packet_size, int64_t position, fp_bytes bytes) {
    size_t into_packet = ((size_t)position + TS_PACKET) % packet_size;
    for (size_t at = (packet_size - into_packet) % packet_size; at < bytes.size; at += packet_size)
        if (bytes.data[at] != TS_SYNC)
            return false;
    return true;
}

/* The size of the file's packets, or 0 if it is no transport stream. A camcorder's M2TS has four
 * more bytes before each packet. */
static size_t packet_size_of(fp_bytes head) {
    enum { FEWEST_PACKETS = 4, MOST_PACKETS = 16 };
    for (size_t size = TS_PACKET; size <= TS_PACKET + 4; size += 4) {
        size_t packets = FP_MIN(head.size / size, MOST_PACKETS);
        if (packets >= FEWEST_PACKETS && is_in_sync(size, 0, (fp_bytes){head.data, packets * size}))
            return size;
    }
    return 0;
}

static bool detect(fp_bytes head) {
    return packet_size_of(head);
}

/* After damage, the demuxer finds the next sync byte silently. */
static bool is_intact(fp_bytes head, int64_t position, fp_bytes bytes) {
    size_t size = packet_size_of(head);
    return !size || is_in_sync(size, position, bytes);
}

static fp_ending check_ending(fp_reader *reader) {
    enum { LAST_PACKETS = 3 };
    size_t size = packet_size_of(fp_reader_head(reader));
    if (!size || (size_t)reader->source->size % size == 0)
        return FP_END_WHOLE;
    size_t tail_size = LAST_PACKETS * size;
    fp_bytes tail = fp_reader_get(reader, reader->source->size - (int64_t)tail_size, tail_size, 0);
    tail.size = FP_MIN(tail.size, tail_size);
    return is_in_sync(size, 0, tail) ? FP_END_DAMAGED : FP_END_CUT;
}

/* Most packets must be marked as scrambled, since damage sets that bit in a few. */
static bool is_scrambled(fp_reader *reader) {
    enum { SCRAMBLED = 0x80 };
    fp_bytes head = fp_reader_head(reader);
    size_t size = packet_size_of(head), scrambled = 0;
    if (!size)
        return false;
    for (size_t at = size - TS_PACKET; at + TS_PACKET <= head.size; at += size)
        scrambled += head.data[at] == TS_SYNC && head.data[at + 3] & SCRAMBLED;
    return scrambled * 2 > head.size / size;
}

/* Stream types that some versions of FFmpeg do not know to be video. */
static const char *name_video_tag(unsigned tag) {
    static const struct {
        unsigned type;
        const char *name;
    } codecs[] = {{0x32, "jpegxs"}, {0x33, "vvc"}, {0x35, "evc"}};
    for (size_t i = 0; i < FP_COUNT(codecs); i++)
        if (tag == codecs[i].type)
            return codecs[i].name;
    return NULL;
}

const fp_container fp_ts_container = {
    .detect = detect,
    .check_ending = check_ending,
    .is_encrypted = is_scrambled,
    .is_intact = is_intact,
    .name_video_tag = name_video_tag,
    .encrypted_tag = SAMPLE_AES_STREAM_TYPE,
    .demuxer = "mpegts",
    .describes_streams = true,
    .is_broadcast = true,
};
