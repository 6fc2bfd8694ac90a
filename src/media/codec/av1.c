/* AV1: a packet is a temporal unit, which shows exactly one frame. */
#include "media/codec/bits.h"

enum { SEQUENCE_HEADER = 1, FRAME_HEADER = 3, FRAME = 6 };

/* Moves *at past a LEB128 number; SIZE_MAX where the bytes end inside it. */
static size_t read_size(fp_bytes bytes, size_t *at) {
    uint64_t size = 0;
    for (int shift = 0; shift < 56 && *at < bytes.size; shift += 7) {
        uint8_t byte = bytes.data[(*at)++];
        size |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return (size_t)size;
    }
    return SIZE_MAX;
}

static void inspect(fp_inspector *inspector, const fp_packet *packet, fp_picture *picture) {
    fp_bytes bytes = packet->bytes;
    bool still = false;
    for (size_t at = 0; at < bytes.size;) {
        uint8_t header = bytes.data[at];
        at += header & 4 ? 2 : 1;
        size_t size = header & 2 ? read_size(bytes, &at) : packet->full_size - at;
        if (header >> 7 || !header || at > packet->full_size || size > packet->full_size - at) {
            picture->odd = true;
            return;
        }
        int type = header >> 3, first = size && at < bytes.size ? bytes.data[at] : 0;
        if (type == SEQUENCE_HEADER) {
            still = first & 8;
        } else if (type == FRAME_HEADER || type == FRAME) {
            picture->count += still || first & 0x90; /* show_existing_frame or show_frame */
            picture->key |= still || first >> 4 == 1;
        }
        at += size;
    }
    picture->closed = picture->key;
}

const fp_codec fp_av1 = {"av1", NULL, inspect, false};
