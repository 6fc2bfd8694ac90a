/* AV1: a packet is a temporal unit, which shows exactly one frame. The syntax is that of the AV1
 * specification, 5.3, 5.5 and 5.9. */
#include "lib/codec/bits.h"

enum { SEQUENCE_HEADER = 1, FRAME_HEADER = 3, FRAME = 6 };
enum { KEY_FRAME = 0, SWITCH_FRAME = 3 };

/* Reads a LEB128 number, and moves *at past it. Returns SIZE_MAX if the bytes end inside it. */
static size_t read_size(fp_bytes bytes, size_t *at) {
    enum { DIGITS = 0x7f, GOES_ON = 0x80 };
    uint64_t size = 0;
    for (int shift = 0; shift < 56 && *at < bytes.size; shift += 7) {
        uint8_t byte = bytes.data[(*at)++];
        size |= (uint64_t)(byte & DIGITS) << shift;
        if (!(byte & GOES_ON))
            return (size_t)size;
    }
    return SIZE_MAX;
}

/* Returns the bits of a buffer delay, or 0 where there is no decoder model. */
static unsigned read_timing(fp_av1_sequence *sequence, fp_bits *bits) {
    if (!fp_bits_read(bits, 1))
        return 0;
    fp_bits_skip(bits, 64);
    bool steady = fp_bits_read(bits, 1);
    fp_bits_skip_golombs(bits, steady);
    if (!fp_bits_read(bits, 1))
        return 0;
    unsigned delay_bits = fp_bits_read(bits, 5) + 1;
    fp_bits_skip(bits, 37);
    sequence->time_bits = (uint8_t)(fp_bits_read(bits, 5) + 1);
    sequence->times_frames = !steady;
    return delay_bits;
}

static void skip_operating_points(fp_bits *bits, unsigned delay_bits) {
    enum { HIGHEST_LEVEL_WITHOUT_TIER = 7 };
    bool has_display_delays = fp_bits_read(bits, 1);
    for (unsigned points = fp_bits_read(bits, 5) + 1; points; points--) {
        fp_bits_skip(bits, 12);
        if (fp_bits_read(bits, 5) > HIGHEST_LEVEL_WITHOUT_TIER)
            fp_bits_skip(bits, 1);
        if (delay_bits && fp_bits_read(bits, 1))
            fp_bits_skip(bits, 2 * delay_bits + 1);
        if (has_display_delays && fp_bits_read(bits, 1))
            fp_bits_skip(bits, 4);
    }
}

static void read_coding_tools(fp_av1_sequence *sequence, fp_bits *bits) {
    if (fp_bits_read(bits, 1)) {
        unsigned delta_bits = fp_bits_read(bits, 4) + 2;
        sequence->frame_id_bits = (uint8_t)(delta_bits + fp_bits_read(bits, 3) + 1);
    }
    fp_bits_skip(bits, 7);
    bool has_order_hints = fp_bits_read(bits, 1);
    fp_bits_skip(bits, has_order_hints ? 2 : 0);
    sequence->chooses_screen_tools = fp_bits_read(bits, 1);
    sequence->has_screen_tools = sequence->chooses_screen_tools || fp_bits_read(bits, 1);
    if (sequence->has_screen_tools) {
        sequence->chooses_integer_motion = fp_bits_read(bits, 1);
        fp_bits_skip(bits, !sequence->chooses_integer_motion);
    }
    fp_bits_skip(bits, has_order_hints ? 3 : 0);
}

static void read_colour(fp_inspector *inspector, fp_bits *bits, uint32_t profile) {
    bool high_depth = fp_bits_read(bits, 1);
    fp_bits_skip(bits, profile == 2 && high_depth);
    fp_bits_skip(bits, profile != 1); /* monochrome */
    if (!fp_bits_read(bits, 1))
        return;
    fp_bits_skip(bits, 8);
    inspector->hdr |= fp_transfer_is_hdr(fp_bits_read(bits, 8));
}

static void read_sequence(fp_inspector *inspector, fp_bytes header) {
    inspector->restarts |= fp_note_header(inspector, &inspector->hashes[0], header);
    fp_av1_sequence *sequence = &inspector->av1;
    fp_bits bits = {.rest = header};
    uint32_t profile = fp_bits_read(&bits, 3);
    fp_bits_skip(&bits, 1);
    *sequence = (fp_av1_sequence){.still = fp_bits_read(&bits, 1)};
    if (sequence->still)
        fp_bits_skip(&bits, 5);
    else
        skip_operating_points(&bits, read_timing(sequence, &bits));
    unsigned width_bits = fp_bits_read(&bits, 4) + 1;
    unsigned height_bits = fp_bits_read(&bits, 4) + 1;
    inspector->sequence_width = (int)fp_bits_read(&bits, width_bits) + 1;
    inspector->sequence_height = (int)fp_bits_read(&bits, height_bits) + 1;
    if (sequence->still)
        fp_bits_skip(&bits, 3);
    else
        read_coding_tools(sequence, &bits);
    fp_bits_skip(&bits, 3);
    read_colour(inspector, &bits, profile);
    inspector->has_sequence = !bits.failed;
}

/* Reads from after show_frame up to frame_size_override_flag, and returns that flag. */
static bool has_own_size(const fp_av1_sequence *sequence, fp_bits *bits, uint32_t type,
                         bool shown) {
    if (type == SWITCH_FRAME)
        return true;
    if (shown && sequence->times_frames)
        fp_bits_skip(bits, sequence->time_bits);
    fp_bits_skip(bits, !shown);                      /* showable */
    fp_bits_skip(bits, type != KEY_FRAME || !shown); /* error resilient */
    fp_bits_skip(bits, 1);
    bool screen_tools = sequence->has_screen_tools;
    if (sequence->chooses_screen_tools)
        screen_tools = fp_bits_read(bits, 1);
    fp_bits_skip(bits, screen_tools && sequence->chooses_integer_motion);
    fp_bits_skip(bits, sequence->frame_id_bits);
    return fp_bits_read(bits, 1);
}

static void read_frame(fp_inspector *inspector, fp_bytes header, fp_packet_info *info) {
    fp_bits bits = {.rest = header};
    if (inspector->av1.still) {
        info->count++;
        info->key = true;
    } else if (fp_bits_read(&bits, 1)) { /* it shows an earlier frame */
        info->count++;
    } else {
        uint32_t type = fp_bits_read(&bits, 2);
        bool shown = fp_bits_read(&bits, 1);
        info->count += shown;
        info->key |= type == KEY_FRAME && shown;
        info->needs_decode |= type == KEY_FRAME && !shown;
        info->needs_decode |= has_own_size(&inspector->av1, &bits, type, shown);
    }
    info->needs_decode |= !inspector->has_sequence;
    info->needs_decode |= inspector->restarts && inspector->width && !info->key;
    inspector->restarts = false;
    if (inspector->has_sequence)
        fp_note_size(inspector, inspector->sequence_width, inspector->sequence_height);
}

static void inspect(fp_inspector *inspector, const fp_packet *packet, fp_packet_info *info) {
    enum { HAS_SIZE = 2, HAS_EXTENSION = 4, FORBIDDEN = 0x80 };
    enum { LONGEST_UNIT_HEADER = 10, LONGEST_FRAME_HEADER = 16 }; /* as far as it is read */
    fp_bytes start;
    for (size_t at = 0; (start = fp_packet_part(packet, at, LONGEST_UNIT_HEADER)).size;) {
        uint8_t header = start.data[0];
        size_t length = header & HAS_EXTENSION ? 2 : 1;
        size_t size =
            header & HAS_SIZE ? read_size(start, &length) : packet->full_size - at - length;
        at += length;
        if (header & FORBIDDEN || !header || at > packet->full_size ||
            size > packet->full_size - at) {
            info->needs_decode = info->broken = true;
            return;
        }
        int type = (int)fp_bit_field(header, 3, 4);
        if (type == SEQUENCE_HEADER)
            read_sequence(inspector, fp_packet_part(packet, at, size));
        else if (type == FRAME_HEADER || type == FRAME)
            read_frame(inspector, fp_packet_part(packet, at, FP_MIN(size, LONGEST_FRAME_HEADER)),
                       info);
        at += size;
    }
    info->closed = info->key;
}

static void configure(fp_inspector *inspector, fp_bytes extradata) {
    enum { AV1C_MARKER = 0x80, AV1C_SIZE = 4 };
    fp_bytes units = fp_bytes_after(extradata, extradata.data[0] & AV1C_MARKER ? AV1C_SIZE : 0);
    inspect(inspector, &(fp_packet){.bytes = units, .full_size = units.size}, &(fp_packet_info){0});
}

const fp_codec fp_av1 = {
    .name = "av1", .configure = configure, .inspect = inspect, .shows_in_order = true};
