/* VP8 and VP9, whose packets may hold frames that are never shown. */
#include "lib/codec/bits.h"

static void inspect_vp8(fp_inspector *inspector, const fp_packet *packet, fp_packet_info *info) {
    enum { PREDICTED = 0x01, SHOWN = 0x10, SIDE = 0x3fff };
    const uint8_t *at = packet->bytes.data;
    bool key = !(at[0] & PREDICTED);
    size_t header_size = key ? 10 : 3;
    if (packet->bytes.size < header_size || (key && memcmp(at + 3, "\x9d\x01\x2a", 3) != 0))
        return;
    uint32_t frame_tag = fp_le16(at) | (uint32_t)at[2] << 16;
    size_t first_partition = fp_bit_field(frame_tag, 5, 19);
    info->count = 1;
    info->needs_decode = first_partition > packet->full_size - header_size;
    info->key = info->closed = key;
    info->hidden = !(at[0] & SHOWN);
    if (key)
        fp_note_size(inspector, (int)(fp_le16(at + 6) & SIDE), (int)(fp_le16(at + 8) & SIDE));
}

static void skip_vp9_colour(fp_bits *bits, uint32_t profile) {
    enum { RGB = 7 };
    bool states_subsampling = profile % 2;
    fp_bits_skip(bits, profile >= 2);
    if (fp_bits_read(bits, 3) == RGB)
        fp_bits_skip(bits, states_subsampling);
    else
        fp_bits_skip(bits, states_subsampling ? 4 : 1);
}

/* Reads a frame's header up to its size. False where it has the size of an earlier frame. */
static bool find_vp9_size(fp_bits *bits, uint32_t profile, bool key, bool shown,
                          fp_packet_info *info) {
    enum { SYNC_CODE = 0x498342, REFERENCES = 3 };
    bool resilient = fp_bits_read(bits, 1);
    bool intra_only = !key && !shown && fp_bits_read(bits, 1);
    fp_bits_skip(bits, key || resilient ? 0 : 2);
    if (key || intra_only) {
        info->needs_decode |= fp_bits_read(bits, 24) != SYNC_CODE;
        if (key || profile)
            skip_vp9_colour(bits, profile);
        fp_bits_skip(bits, key ? 0 : 8);
        return true;
    }
    fp_bits_skip(bits, 8 + 4 * REFERENCES);
    for (int i = 0; i < REFERENCES; i++)
        if (fp_bits_read(bits, 1))
            return false;
    return true;
}

/* Returns whether the frame is shown. */
static bool read_vp9_frame(fp_inspector *inspector, fp_bytes frame, bool first,
                           fp_packet_info *info) {
    enum { FRAME_MARKER = 2 };
    fp_bits bits = {.rest = frame};
    info->needs_decode |= fp_bits_read(&bits, 2) != FRAME_MARKER;
    uint32_t profile = fp_bits_read(&bits, 1);
    profile += 2 * fp_bits_read(&bits, 1);
    fp_bits_skip(&bits, profile == 3);
    if (fp_bits_read(&bits, 1)) {
        info->shows_earlier = true;
        return true;
    }
    bool key = !fp_bits_read(&bits, 1);
    bool shown = fp_bits_read(&bits, 1);
    if (key)
        info->key = info->closed = first;
    if (find_vp9_size(&bits, profile, key, shown, info)) {
        int width = (int)fp_bits_read(&bits, 16) + 1;
        int height = (int)fp_bits_read(&bits, 16) + 1;
        fp_note_size(inspector, width, height);
        /* Whether a hidden frame's size is ever shown depends on what refers to it. */
        info->needs_decode |= bits.failed || (!shown && inspector->size_changes);
    }
    return shown;
}

enum { MOST_FRAMES = 8 };

/* A superframe ends in a table of its frames' sizes, and any other packet is one frame. Returns
 * the number of frames, or 0 if they do not fit the packet. */
static size_t find_vp9_frames(const fp_packet *packet, size_t sizes[MOST_FRAMES]) {
    enum { SUPERFRAME = 6, LONGEST_TABLE = 2 + MOST_FRAMES * 4 };
    size_t size = packet->full_size, tail_size = FP_MIN(size, LONGEST_TABLE);
    fp_bytes tail = fp_packet_part(packet, size - tail_size, tail_size);
    if (tail.size < tail_size)
        return 0;
    uint8_t marker = tail.data[tail.size - 1];
    size_t frames = fp_bit_field(marker, 0, 3) + 1;
    size_t width = fp_bit_field(marker, 3, 2) + 1;
    size_t table = 2 + frames * width;
    bool has_marker = fp_bit_field(marker, 5, 3) == SUPERFRAME;
    sizes[0] = size;
    if (!has_marker || tail.size < table || tail.data[tail.size - table] != marker)
        return 1;

    const uint8_t *at = tail.data + tail.size - table + 1;
    uint64_t total = table;
    for (size_t frame = 0; frame < frames; frame++) {
        sizes[frame] = 0;
        for (size_t i = 0; i < width; i++)
            sizes[frame] |= (size_t)*at++ << 8 * i;
        total += sizes[frame];
    }
    return total <= size ? frames : 0;
}

static void inspect_vp9(fp_inspector *inspector, const fp_packet *packet, fp_packet_info *info) {
    enum { LONGEST_HEADER = 16 }; /* as far as it is read */
    size_t sizes[MOST_FRAMES], frames = find_vp9_frames(packet, sizes);
    if (!frames)
        return;
    int shown = 0;
    for (size_t frame = 0, at = 0; frame < frames; at += sizes[frame++]) {
        fp_bytes header = fp_packet_part(packet, at, FP_MIN(sizes[frame], LONGEST_HEADER));
        shown += read_vp9_frame(inspector, header, !frame, info);
    }
    info->hidden = !shown;
    info->count = shown ? shown : 1;
}

const fp_codec fp_vp8 = {
    .name = "vp8",
    .inspect = inspect_vp8,
    .obeys_edits = true,
    .shows_in_order = true,
    .hides_packets = true,
};
const fp_codec fp_vp9 = {
    .name = "vp9",
    .inspect = inspect_vp9,
    .obeys_edits = true,
    .shows_in_order = true,
    .hides_packets = true,
};
