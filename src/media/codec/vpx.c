/* VP8 and VP9, whose packets may hold frames that are never shown. */
#include "media/codec/bits.h"

static void inspect_vp8(fp_inspector *inspector, const fp_packet *packet, fp_picture *picture) {
    const uint8_t *at = packet->bytes.data;
    bool key = !(at[0] & 1);
    size_t header_size = key ? 10 : 3;
    if (packet->bytes.size < header_size || (key && memcmp(at + 3, "\x9d\x01\x2a", 3) != 0))
        return;
    size_t first_partition = (size_t)(at[0] | at[1] << 8 | at[2] << 16) >> 5;
    picture->count = 1;
    picture->odd = first_partition > packet->full_size - header_size;
    picture->key = picture->closed = key;
    picture->hidden = !(at[0] & 0x10);
    if (key && !inspector->width) {
        inspector->width = (at[6] | at[7] << 8) & 0x3fff;
        inspector->height = (at[8] | at[9] << 8) & 0x3fff;
    }
}

static void read_vp9_size(fp_inspector *inspector, fp_bits *bits, uint32_t profile) {
    enum { RGB = 7 };
    fp_bits_skip(bits, profile >= 2);
    if (fp_bits_read(bits, 3) == RGB)
        fp_bits_skip(bits, profile & 1);
    else
        fp_bits_skip(bits, profile & 1 ? 4 : 1);
    inspector->width = (int)fp_bits_read(bits, 16) + 1;
    inspector->height = (int)fp_bits_read(bits, 16) + 1;
}

/* Returns whether the frame is shown. */
static bool read_vp9_frame(fp_inspector *inspector, fp_bytes frame, bool first,
                           fp_picture *picture) {
    fp_bits bits = {.rest = frame};
    uint32_t start = fp_bits_read(&bits, 4), profile = (start >> 1 & 1) | (start & 1) << 1;
    picture->odd |= start >> 2 != 2;
    fp_bits_skip(&bits, profile == 3);
    if (fp_bits_read(&bits, 1))
        return true; /* shows an earlier frame */
    uint32_t flags = fp_bits_read(&bits, 3);
    if (!(flags & 4)) {
        picture->odd |= fp_bits_read(&bits, 24) != 0x498342;
        picture->key = picture->closed = first;
        if (!inspector->width)
            read_vp9_size(inspector, &bits, profile);
    }
    return flags & 2;
}

static void inspect_vp9(fp_inspector *inspector, const fp_packet *packet, fp_picture *picture) {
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
            shown += read_vp9_frame(inspector, (fp_bytes){rest.data, size}, !frame, picture);
            rest = fp_bytes_after(rest, size);
        }
    } else {
        shown = read_vp9_frame(inspector, rest, true, picture);
    }
    picture->hidden = !shown;
    picture->count = shown ? shown : 1;
}

const fp_codec fp_vp8 = {"vp8", NULL, inspect_vp8, true};
const fp_codec fp_vp9 = {"vp9", NULL, inspect_vp9, true};
