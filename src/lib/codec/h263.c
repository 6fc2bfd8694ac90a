/* H.263 (ITU-T H.263, 5.1), and Flash's variant of it. */
#include "lib/codec/bits.h"

enum { CUSTOM_FORMAT = 6, EXTENDED_TYPE = 7 };

static void note_format(fp_inspector *inspector, uint32_t format, fp_packet_info *info) {
    static const int sizes[8][2] = {{0},        {128, 96},  {176, 144},
                                    {352, 288}, {704, 576}, {1408, 1152}};
    info->needs_decode |= !sizes[format][0];
    fp_note_size(inspector, sizes[format][0], sizes[format][1]);
}

/* With advanced prediction (annex F), FFmpeg 5.1 reads motion vectors that an earlier picture
 * left in the same memory. */
static void note_advanced_prediction(fp_inspector *inspector, bool is_used) {
    inspector->needs_every_picture |= is_used;
}

/* Reads PLUSPTYPE, which gives a size only in some pictures. */
static void read_extended_type(fp_inspector *inspector, fp_bits *bits, fp_packet_info *info) {
    enum { INTRA = 0, PREDICTED = 1 };
    bool has_options = fp_bits_read(bits, 3);
    uint32_t format = 0;
    if (has_options) {
        format = fp_bits_read(bits, 3);
        fp_bits_skip(bits, 3);
        note_advanced_prediction(inspector, fp_bits_read(bits, 1));
        fp_bits_skip(bits, 11);
    }
    uint32_t type = fp_bits_read(bits, 3);
    fp_bits_skip(bits, 7);
    info->key = info->closed = type == INTRA;
    info->needs_decode |= type > PREDICTED || (info->key && !has_options);
    if (format == CUSTOM_FORMAT) {
        fp_bits_skip(bits, 4);
        int width = 4 * ((int)fp_bits_read(bits, 9) + 1);
        fp_bits_skip(bits, 1);
        fp_note_size(inspector, width, 4 * (int)fp_bits_read(bits, 9));
    } else if (has_options) {
        note_format(inspector, format, info);
    }
}

static void inspect_h263(fp_inspector *inspector, const fp_packet *packet, fp_packet_info *info) {
    enum { START_CODE = 0x20 };
    fp_bits bits = {.rest = packet->bytes};
    if (fp_bits_read(&bits, 22) != START_CODE)
        return;
    fp_bits_skip(&bits, 13);
    uint32_t format = fp_bits_read(&bits, 3);
    if (format == EXTENDED_TYPE) {
        read_extended_type(inspector, &bits, info);
    } else {
        info->key = info->closed = !fp_bits_read(&bits, 1);
        fp_bits_skip(&bits, 2);
        note_advanced_prediction(inspector, fp_bits_read(&bits, 1));
        note_format(inspector, format, info);
    }
    info->count = !bits.failed;
}

static void inspect_flv1(fp_inspector *inspector, const fp_packet *packet, fp_packet_info *info) {
    static const int sizes[8][2] = {{0},       {0},        {352, 288}, {176, 144},
                                    {128, 96}, {320, 240}, {160, 120}};
    fp_bits bits = {.rest = packet->bytes};
    if (fp_bits_read(&bits, 17) != 1 || fp_bits_read(&bits, 5) > 1)
        return;
    fp_bits_skip(&bits, 8);
    uint32_t format = fp_bits_read(&bits, 3);
    int width = sizes[format][0], height = sizes[format][1];
    if (format <= 1) {
        width = (int)fp_bits_read(&bits, format ? 16 : 8);
        height = (int)fp_bits_read(&bits, format ? 16 : 8);
    }
    info->key = info->closed = !fp_bits_read(&bits, 2);
    info->count = !bits.failed && width && height;
    fp_note_size(inspector, width, height);
}

const fp_codec fp_h263 = {
    .name = "h263", .inspect = inspect_h263, .obeys_edits = true, .shows_in_order = true};
const fp_codec fp_flv1 = {.name = "flv1", .inspect = inspect_flv1, .shows_in_order = true};
