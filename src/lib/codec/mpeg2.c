/* MPEG-1 and MPEG-2. */
#include "lib/codec/mpeg.h"

/* Indices into the inspector's `hashes`. */
enum { SHAPE, SHAPE_EXTENSION, DISPLAY, MATRICES };

static void read_mpeg2_sequence(fp_inspector *inspector, fp_bytes header) {
    enum { SHAPE_SIZE = 5 }; /* up to the bit rate, which may change freely */
    if (header.size < SHAPE_SIZE)
        return;
    inspector->has_sequence = true;
    fp_bits bits = {.rest = fp_bytes_after(header, 1)};
    inspector->sequence_width = (int)fp_bits_read(&bits, 12);
    inspector->sequence_height = (int)fp_bits_read(&bits, 12);
    fp_mpeg_note_sequence_header(inspector, SHAPE, (fp_bytes){header.data, SHAPE_SIZE});
    fp_note_header(inspector, &inspector->hashes[MATRICES], header);
}

/* Returns whether it is the extension that each MPEG-2 picture has. */
static bool read_mpeg2_extension(fp_inspector *inspector, fp_bytes bytes, fp_packet_info *info) {
    enum { OF_SEQUENCE = 1, OF_DISPLAY = 2, OF_MATRICES = 3, OF_PICTURE = 8, WHOLE_FRAME = 3 };
    const uint8_t *at = bytes.data;
    uint32_t kind = fp_bit_field(at[1], 4, 4);
    if (kind == OF_SEQUENCE) {
        uint32_t width_high_bits = fp_bit_field(fp_be16(at + 2), 7, 2);
        uint32_t height_high_bits = fp_bit_field(at[3], 5, 2);
        inspector->sequence_width |= (int)width_high_bits << 12;
        inspector->sequence_height |= (int)height_high_bits << 12;
        fp_mpeg_note_sequence_header(inspector, SHAPE_EXTENSION, (fp_bytes){at + 2, 1});
    } else if (kind == OF_DISPLAY) {
        bool describes_colour = fp_bit_field(at[1], 0, 1);
        inspector->hdr |= describes_colour && fp_transfer_is_hdr(at[3]);
        fp_mpeg_note_sequence_header(inspector, DISPLAY, fp_before_start_code(bytes));
    } else if (kind == OF_MATRICES) {
        fp_note_header(inspector, &inspector->hashes[MATRICES], fp_before_start_code(bytes));
    } else if (kind == OF_PICTURE) {
        uint32_t structure = fp_bit_field(at[3], 0, 2);
        info->needs_decode |= structure != WHOLE_FRAME;
    }
    return kind == OF_PICTURE;
}

static void read_mpeg2_headers(fp_inspector *inspector, fp_bytes bytes, fp_packet_info *info) {
    enum { PICTURE = 0, SEQUENCE = 0xb3, EXTENSION = 0xb5 };
    enum { I_PICTURE = 1, B_PICTURE = 3 };
    bool extended = false;
    while ((bytes = fp_after_start_code(bytes)).size >= 4) {
        const uint8_t *at = bytes.data;
        if (at[0] == PICTURE) {
            uint32_t type = fp_bit_field(at[2], 3, 3);
            fp_mpeg_note_picture(inspector, type == I_PICTURE, type == B_PICTURE, info);
            info->needs_decode |= type < I_PICTURE || type > B_PICTURE || !inspector->has_sequence;
        } else if (at[0] == SEQUENCE) {
            read_mpeg2_sequence(inspector, fp_before_start_code(bytes));
        } else if (at[0] == EXTENSION) {
            extended |= read_mpeg2_extension(inspector, bytes, info);
        }
    }
    /* Containers call both standards MPEG-2, and only a decoder corrects the name. */
    info->needs_decode |= extended != (inspector->codec == &fp_mpeg2);
}

static void configure_mpeg2(fp_inspector *inspector, fp_bytes extradata) {
    read_mpeg2_headers(inspector, extradata, &(fp_packet_info){0});
}

static void inspect_mpeg2(fp_inspector *inspector, const fp_packet *packet, fp_packet_info *info) {
    read_mpeg2_headers(inspector, packet->bytes, info);
}

const fp_codec fp_mpeg1 = {
    .name = "mpeg1video", .configure = configure_mpeg2, .inspect = inspect_mpeg2};
const fp_codec fp_mpeg2 = {
    .name = "mpeg2video", .configure = configure_mpeg2, .inspect = inspect_mpeg2};
