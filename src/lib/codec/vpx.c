/* VP8 and VP9, whose packets may hold frames that are never shown. */
#include "lib/codec/bits.h"

static void inspect_vp8(fp_inspector *inspector, const fp_packet *packet, fp_packet_info *info) {
    const uint8_t *at = packet->bytes.data;
    bool key = !(at[0] & 1);
    size_t header_size = key ? 10 : 3;
    if (packet->bytes.size < header_size || (key && memcmp(at + 3, "\x9d\x01\x2a", 3) != 0))
        return;
    size_t first_partition = (size_t)(at[0] | at[1] << 8 | at[2] << 16) >> 5;
    info->count = 1;
    info->needs_decode = first_partition > packet->full_size - header_size;
    info->key = info->closed = key;
    info->hidden = !(at[0] & 0x10);
    if (key)
        fp_note_size(inspector, (at[6] | at[7] << 8) & 0x3fff, (at[8] | at[9] << 8) & 0x3fff);
}

static void skip_vp9_colour(fp_bits *bits, uint32_t profile) {
    enum { RGB = 7 };
    fp_bits_skip(bits, profile >= 2);
    if (fp_bits_read(bits, 3) == RGB)
        fp_bits_skip(bits, profile & 1);
    else
        fp_bits_skip(bits, profile & 1 ? 4 : 1);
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
    fp_bits bits = {.rest = frame};
    uint32_t start = fp_bits_read(&bits, 4), profile = (start >> 1 & 1) | (start & 1) << 1;
    info->needs_decode |= start >> 2 != 2;
    fp_bits_skip(&bits, profile == 3);
    if (fp_bits_read(&bits, 1))
        return true; /* shows an earlier frame */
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

static void inspect_vp9(fp_inspector *inspector, const fp_packet *packet, fp_packet_info *info) {
    fp_bytes rest = packet->bytes;
    uint8_t marker = rest.data[rest.size - 1];
    size_t frames = (marker & 7U) + 1, width = (marker >> 3 & 3U) + 1, table = 2 + frames * width;
    int shown = 0;
    if (marker >> 5 == 6 && rest.size >= table && rest.data[rest.size - table] == marker) {
        rest.size -= table;
        const uint8_t *sizes = rest.data + rest.size + 1;
        for (size_t frame = 0; frame < frames; frame++) {
            size_t size = 0;
            for (size_t i = 0; i < width; i++)
                size |= (size_t)*sizes++ << 8 * i;
            if (size > rest.size)
                return;
            shown += read_vp9_frame(inspector, (fp_bytes){rest.data, size}, !frame, info);
            rest = fp_bytes_after(rest, size);
        }
    } else {
        shown = read_vp9_frame(inspector, rest, true, info);
    }
    info->hidden = !shown;
    info->count = shown ? shown : 1;
}

const fp_codec fp_vp8 = {
    .name = "vp8", .inspect = inspect_vp8, .obeys_edits = true, .shows_in_order = true};
const fp_codec fp_vp9 = {
    .name = "vp9", .inspect = inspect_vp9, .obeys_edits = true, .shows_in_order = true};
