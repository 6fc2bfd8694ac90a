/* Motion JPEG and ProRes, in which every picture stands alone. */
#include "lib/codec/bits.h"

static void note_picture(fp_inspector *inspector, uint32_t width, uint32_t height,
                         fp_packet_info *info) {
    info->count = 1;
    info->key = info->closed = true;
    info->needs_decode = !width || !height;
    fp_note_size(inspector, (int)width, (int)height);
}

/* The markers are those of ITU-T T.81, B.1. */
static void inspect_jpeg(fp_inspector *inspector, const fp_packet *packet, fp_packet_info *info) {
    enum { MARKER = 0xff, START_OF_IMAGE = 0xffd8, FIRST_FRAME = 0xc0, LAST_FRAME = 0xc3 };
    enum { COMMENT = 0xfe, FRAME_HEADER_SIZE = 9 };
    uint8_t names_range = 0;
    if (packet->bytes.size < 2 || fp_be16(packet->bytes.data) != START_OF_IMAGE)
        return;
    for (size_t at = 2;;) {
        fp_bytes segment = fp_packet_part(packet, at, FRAME_HEADER_SIZE);
        if (segment.size < FRAME_HEADER_SIZE || segment.data[0] != MARKER)
            return;
        uint8_t type = segment.data[1];
        names_range |= type == COMMENT && !memcmp(segment.data + 4, "CS=IT", 5);
        if (type >= FIRST_FRAME && type <= LAST_FRAME) {
            /* After one comment CS=ITU601, FFmpeg treats all later pictures as limited range. */
            if (names_range || inspector->hashes[0])
                fp_note_header(inspector, &inspector->hashes[0], (fp_bytes){&names_range, 1});
            note_picture(inspector, fp_be16(segment.data + 7), fp_be16(segment.data + 5), info);
            return;
        }
        at += type == MARKER ? 1 : 2 + fp_be16(segment.data + 2);
    }
}

static void inspect_prores(fp_inspector *inspector, const fp_packet *packet, fp_packet_info *info) {
    enum { WIDTH_AT = 16, HEIGHT_AT = 18, TRANSFER_AT = 23, HEADER_SIZE = 28 };
    const uint8_t *at = packet->bytes.data;
    if (packet->bytes.size < HEADER_SIZE || memcmp(at + 4, "icpf", 4) != 0)
        return;
    note_picture(inspector, fp_be16(at + WIDTH_AT), fp_be16(at + HEIGHT_AT), info);
    inspector->hdr |= fp_transfer_is_hdr(at[TRANSFER_AT]);
}

const fp_codec fp_mjpeg = {.name = "mjpeg", .inspect = inspect_jpeg, .shows_in_order = true};
const fp_codec fp_prores = {
    .name = "prores", .inspect = inspect_prores, .obeys_edits = true, .shows_in_order = true};
