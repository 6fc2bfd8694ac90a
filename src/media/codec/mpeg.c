/* MPEG-1, MPEG-2, MPEG-4 part 2 and H.263. */
#include "media/codec/bits.h"

/* A B picture is shown before the picture that it follows, unless that is a B picture too. */
static void note_picture(fp_inspector *inspector, bool intra, bool b, fp_picture *picture) {
    picture->count++;
    picture->key = picture->closed = intra;
    picture->disposable = b;
    picture->direction = b && !inspector->previous_was_b ? -1 : 1;
    inspector->previous_was_b = b;
}

static void read_mpeg2_headers(fp_inspector *inspector, fp_bytes bytes, fp_picture *picture) {
    enum { PICTURE = 0, SEQUENCE = 0xb3, EXTENSION = 0xb5, PICTURE_CODING = 8, WHOLE_FRAME = 3 };
    bool extended = false;
    while ((bytes = fp_after_start_code(bytes)).size >= 4) {
        const uint8_t *at = bytes.data;
        if (at[0] == PICTURE) {
            int type = at[2] >> 3 & 7;
            note_picture(inspector, type == 1, type == 3, picture);
            picture->odd |= type < 1 || type > 3 || !inspector->has_sequence;
        } else if (at[0] == SEQUENCE && !inspector->has_sequence) {
            inspector->has_sequence = true;
            inspector->width = (int)(fp_be16(at + 1) >> 4);
            inspector->height = (int)(fp_be16(at + 2) & 0xfff);
        } else if (at[0] == EXTENSION && at[1] >> 4 == PICTURE_CODING) {
            extended = true;
            picture->odd |= (at[3] & 3) != WHOLE_FRAME;
        }
    }
    /* Containers call both standards MPEG-2, and only a decoder corrects the name. */
    picture->odd |= extended != (inspector->codec == &fp_mpeg2);
}

static void configure_mpeg2(fp_inspector *inspector, fp_bytes extradata) {
    read_mpeg2_headers(inspector, extradata, &(fp_picture){0});
}

static void inspect_mpeg2(fp_inspector *inspector, const fp_packet *packet, fp_picture *picture) {
    read_mpeg2_headers(inspector, packet->bytes, picture);
}

/* A video object layer's low_delay, with FFmpeg's default where it is left out. */
static bool is_low_delay(fp_bits bits) {
    enum { SIMPLE = 1, ADVANCED_SIMPLE = 17 };
    uint32_t type = fp_bits_read(&bits, 9) & 0xff;
    fp_bits_skip(&bits, fp_bits_read(&bits, 1) * 7);
    fp_bits_skip(&bits, fp_bits_read(&bits, 4) == 15 ? 16 : 0);
    return fp_bits_read(&bits, 1) ? fp_bits_read(&bits, 3) & 1
                                  : type == SIMPLE || type == ADVANCED_SIMPLE;
}

static void read_mpeg4_headers(fp_inspector *inspector, fp_bytes bytes, fp_picture *picture) {
    enum { VOP = 0xb6, LAYERS = 0x20 };
    while ((bytes = fp_after_start_code(bytes)).size >= 2) {
        if (bytes.data[0] == VOP) {
            note_picture(inspector, bytes.data[1] >> 6 == 0, bytes.data[1] >> 6 == 2, picture);
            if (picture->disposable || !inspector->has_sequence)
                inspector->reordering = FP_REORDERS;
        } else if ((bytes.data[0] & 0xf0) == LAYERS) {
            inspector->has_sequence = true;
            if (!is_low_delay((fp_bits){.rest = fp_bytes_after(bytes, 1)}))
                inspector->reordering = FP_REORDERS;
        }
    }
}

static void configure_mpeg4(fp_inspector *inspector, fp_bytes extradata) {
    read_mpeg4_headers(inspector, extradata, &(fp_picture){0});
}

static void inspect_mpeg4(fp_inspector *inspector, const fp_packet *packet, fp_picture *picture) {
    enum { SMALLEST_CODED = 9 };
    read_mpeg4_headers(inspector, packet->bytes, picture);
    picture->odd = packet->full_size < SMALLEST_CODED;
}

static void inspect_h263(fp_inspector *inspector, const fp_packet *packet, fp_picture *picture) {
    static const int sizes[8][2] = {{0},        {128, 96},  {176, 144},
                                    {352, 288}, {704, 576}, {1408, 1152}};
    const uint8_t *at = packet->bytes.data;
    if (packet->bytes.size < 6 || fp_be32(at) >> 10 != 0x20)
        return;
    const int *size = sizes[at[4] >> 2 & 7];
    picture->count = 1;
    picture->key = picture->closed = size[0] ? !(at[4] & 2) : packet->marked_key;
    if (!inspector->width) {
        inspector->width = size[0];
        inspector->height = size[1];
    }
}

const fp_codec fp_mpeg1 = {"mpeg1video", configure_mpeg2, inspect_mpeg2, false};
const fp_codec fp_mpeg2 = {"mpeg2video", configure_mpeg2, inspect_mpeg2, false};
const fp_codec fp_mpeg4 = {"mpeg4", configure_mpeg4, inspect_mpeg4, false};
const fp_codec fp_h263 = {"h263", NULL, inspect_h263, true};
