/* AVI, with OpenDML's extensions. */
#include "lib/container/container.h"

static bool detect(fp_bytes head) {
    return fp_be32(head.data) == fp_tag("RIFF") && fp_be32(head.data + 8) == fp_tag("AVI ");
}

/* A large AVI is several RIFF chunks, and a streamed one leaves the size at 0 or all ones. */
static fp_ending check_ending(fp_reader *reader) {
    for (int64_t at = 0;;) {
        fp_bytes chunk = fp_reader_get(reader, at, 8, 0);
        if (chunk.size < 8 || fp_be32(chunk.data) != fp_tag("RIFF"))
            return FP_END_WHOLE;
        int64_t size = fp_le32(chunk.data + 4);
        if (!size || size == UINT32_MAX)
            return FP_END_UNKNOWN;
        at += 8 + size;
        if (at > reader->source->size)
            return FP_END_CUT;
    }
}

const fp_container fp_avi_container = {
    .detect = detect,
    .check_ending = check_ending,
    .demuxer = "avi",
    .describes_streams = true,
    .lists_packets = true,
    .has_decode_times_only = true,
};
