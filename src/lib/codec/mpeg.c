/* MPEG-1, MPEG-2 and MPEG-4 part 2. */
#include "lib/codec/bits.h"

/* Places in the inspector's hashes. */
enum { SHAPE, SHAPE_EXTENSION, DISPLAY, MATRICES, LAYER, DIVX_VERSION, OTHER_VERSION };

/* A B picture is shown before the picture that it follows, unless that is a B picture too. */
static void note_picture(fp_inspector *inspector, bool intra, bool b, fp_packet_info *info) {
    info->count++;
    info->key = info->closed = intra;
    info->disposable = b;
    info->direction = b && !inspector->previous_was_b ? -1 : 1;
    inspector->previous_was_b = b;
    /* A decoder that starts afresh drops the picture that it was holding back. */
    info->needs_decode |= inspector->restarts && inspector->width;
    inspector->restarts = false;
    if (inspector->sequence_width)
        fp_note_size(inspector, inspector->sequence_width, inspector->sequence_height);
}

static void note_shape(fp_inspector *inspector, int kind, fp_bytes header) {
    inspector->restarts |= fp_note_header(inspector, &inspector->hashes[kind], header);
}

static void read_mpeg2_sequence(fp_inspector *inspector, fp_bytes header) {
    enum { SHAPE_SIZE = 5 }; /* up to the bit rate, which may change freely */
    if (header.size < SHAPE_SIZE)
        return;
    inspector->has_sequence = true;
    fp_bits bits = {.rest = fp_bytes_after(header, 1)};
    inspector->sequence_width = (int)fp_bits_read(&bits, 12);
    inspector->sequence_height = (int)fp_bits_read(&bits, 12);
    note_shape(inspector, SHAPE, (fp_bytes){header.data, SHAPE_SIZE});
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
        note_shape(inspector, SHAPE_EXTENSION, (fp_bytes){at + 2, 1});
    } else if (kind == OF_DISPLAY) {
        bool describes_colour = fp_bit_field(at[1], 0, 1);
        inspector->hdr |= describes_colour && fp_transfer_is_hdr(at[3]);
        note_shape(inspector, DISPLAY, fp_before_start_code(bytes));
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
            note_picture(inspector, type == I_PICTURE, type == B_PICTURE, info);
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

/* From a video object layer's shape on. It leaves the size at 0 where that is not plain to see. */
static void read_mpeg4_size(fp_inspector *inspector, fp_bits *bits) {
    bool rectangular = !fp_bits_read(bits, 2);
    fp_bits_skip(bits, 1);
    uint32_t ticks_a_second = fp_bits_read(bits, 16);
    unsigned tick_bits = 1;
    while (UINT32_C(1) << tick_bits < ticks_a_second)
        tick_bits++;
    fp_bits_skip(bits, 1);
    if (fp_bits_read(bits, 1)) /* a fixed rate */
        fp_bits_skip(bits, tick_bits);
    fp_bits_skip(bits, 1);
    int width = (int)fp_bits_read(bits, 13);
    fp_bits_skip(bits, 1);
    inspector->sequence_height = (int)fp_bits_read(bits, 13);
    inspector->sequence_width = rectangular && !bits->failed ? width : 0;
}

static void read_mpeg4_layer(fp_inspector *inspector, fp_bytes header) {
    enum { SIMPLE = 1, ADVANCED_SIMPLE = 17, CUSTOM_ASPECT = 15, BUFFER_MODEL_BITS = 79 };
    inspector->has_sequence = true;
    note_shape(inspector, LAYER, header);
    fp_bits bits = {.rest = fp_bytes_after(header, 1)};
    fp_bits_skip(&bits, 1);
    uint32_t type = fp_bits_read(&bits, 8);
    if (fp_bits_read(&bits, 1)) /* version and priority */
        fp_bits_skip(&bits, 7);
    if (fp_bits_read(&bits, 4) == CUSTOM_ASPECT)
        fp_bits_skip(&bits, 16);
    bool low_delay = type == SIMPLE || type == ADVANCED_SIMPLE; /* FFmpeg's default */
    if (fp_bits_read(&bits, 1)) {
        fp_bits_skip(&bits, 2); /* chroma format */
        low_delay = fp_bits_read(&bits, 1);
        if (fp_bits_read(&bits, 1))
            fp_bits_skip(&bits, BUFFER_MODEL_BITS);
    }
    if (!low_delay)
        inspector->reordering = FP_REORDERS;
    read_mpeg4_size(inspector, &bits);
}

static void read_mpeg4_headers(fp_inspector *inspector, fp_bytes bytes, fp_packet_info *info) {
    enum { VOP = 0xb6, FIRST_LAYER = 0x20, LAST_LAYER = 0x2f, USER_DATA = 0xb2 };
    enum { I_VOP = 0, B_VOP = 2 };
    while ((bytes = fp_after_start_code(bytes)).size >= 2) {
        if (bytes.data[0] == VOP) {
            uint32_t type = fp_bit_field(bytes.data[1], 6, 2);
            note_picture(inspector, type == I_VOP, type == B_VOP, info);
            if (info->disposable || !inspector->has_sequence)
                inspector->reordering = FP_REORDERS;
        } else if (bytes.data[0] >= FIRST_LAYER && bytes.data[0] <= LAST_LAYER) {
            read_mpeg4_layer(inspector, fp_before_start_code(bytes));
        } else if (bytes.data[0] == USER_DATA) {
            /* The encoder's version switches on workarounds for its bugs. Xvid gives two. */
            int kind = bytes.data[1] == 'D' ? DIVX_VERSION : OTHER_VERSION;
            fp_note_header(inspector, &inspector->hashes[kind], fp_before_start_code(bytes));
        }
    }
}

static void configure_mpeg4(fp_inspector *inspector, fp_bytes extradata) {
    read_mpeg4_headers(inspector, extradata, &(fp_packet_info){0});
}

static void inspect_mpeg4(fp_inspector *inspector, const fp_packet *packet, fp_packet_info *info) {
    enum { SMALLEST_CODED = 9 };
    read_mpeg4_headers(inspector, packet->bytes, info);
    info->needs_decode |= packet->full_size < SMALLEST_CODED;
}

const fp_codec fp_mpeg1 = {
    .name = "mpeg1video", .configure = configure_mpeg2, .inspect = inspect_mpeg2};
const fp_codec fp_mpeg2 = {
    .name = "mpeg2video", .configure = configure_mpeg2, .inspect = inspect_mpeg2};
const fp_codec fp_mpeg4 = {.name = "mpeg4", .configure = configure_mpeg4, .inspect = inspect_mpeg4};
