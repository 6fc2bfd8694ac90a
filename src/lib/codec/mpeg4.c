/* MPEG-4 part 2 (ISO/IEC 14496-2, 6.2). An anchor is an I or P picture.
 *
 * DivX may "pack" a B picture into the packet of the anchor before it. FFmpeg decodes at most
 * one picture for each packet, so it keeps the packed one for the next packet. This file does
 * the same. */
#include "lib/codec/mpeg.h"

/* Indices into the inspector's `hashes`. */
enum { LAYER, VISUAL_OBJECT, DIVX_VERSION, OTHER_VERSION };

enum {
    FIRST_LAYER = 0x20,
    LAST_LAYER = 0x2f,
    SEQUENCE = 0xb0,
    USER_DATA = 0xb2,
    GROUP,
    OBJECT = 0xb5,
    VOP
};
enum { I_VOP, P_VOP, B_VOP };

/* Reads a video object layer from its shape field on. The size stays 0 if the layer is not
 * rectangular, or is cut short. */
static void read_size(fp_inspector *inspector, fp_bits *bits) {
    fp_mpeg4_stream *stream = &inspector->mpeg4;
    bool rectangular = !fp_bits_read(bits, 2);
    fp_bits_skip(bits, 1);
    stream->ticks_a_second = fp_bits_read(bits, 16);
    stream->tick_bits = 1;
    while (UINT32_C(1) << stream->tick_bits < stream->ticks_a_second)
        stream->tick_bits++;
    fp_bits_skip(bits, 1);
    if (fp_bits_read(bits, 1)) /* a fixed rate */
        fp_bits_skip(bits, stream->tick_bits);
    fp_bits_skip(bits, 1);
    int width = (int)fp_bits_read(bits, 13);
    fp_bits_skip(bits, 1);
    inspector->sequence_height = (int)fp_bits_read(bits, 13);
    fp_bits_skip(bits, 1);
    stream->is_interlaced = fp_bits_read(bits, 1);
    stream->frame_ticks = 0;
    inspector->sequence_width = rectangular && !bits->failed ? width : 0;
}

static void read_layer(fp_inspector *inspector, fp_bytes header) {
    enum { SIMPLE = 1, SIMPLE_STUDIO = 14, CORE_STUDIO, ADVANCED_SIMPLE = 17 };
    enum { CUSTOM_ASPECT = 15, BUFFER_MODEL_BITS = 79 };
    fp_mpeg_note_sequence_header(inspector, LAYER, header);
    fp_bits bits = {.rest = fp_bytes_after(header, 1)};
    fp_bits_skip(&bits, 1);
    uint32_t type = fp_bits_read(&bits, 8);
    if (fp_bits_read(&bits, 1)) /* version and priority */
        fp_bits_skip(&bits, 7);
    if (fp_bits_read(&bits, 4) == CUSTOM_ASPECT)
        fp_bits_skip(&bits, 16);
    bool low_delay = type == SIMPLE || type == ADVANCED_SIMPLE; /* FFmpeg's default */
    bool states_delay = fp_bits_read(&bits, 1);
    if (states_delay) {
        fp_bits_skip(&bits, 2); /* chroma format */
        low_delay = fp_bits_read(&bits, 1);
        if (fp_bits_read(&bits, 1))
            fp_bits_skip(&bits, BUFFER_MODEL_BITS);
    }
    if (!low_delay)
        inspector->reordering = FP_REORDERS;
    inspector->mpeg4.may_lack_delay = low_delay || (!type && !states_delay);
    read_size(inspector, &bits);
    bool is_studio = type == SIMPLE_STUDIO || type == CORE_STUDIO;
    inspector->has_sequence =
        !is_studio && inspector->sequence_width && inspector->mpeg4.ticks_a_second;
}

/* The encoder's version switches on workarounds for its bugs. Xvid writes two versions. */
static void read_user_data(fp_inspector *inspector, fp_bytes header) {
    fp_text text = fp_bytes_text(fp_bytes_after(header, 1));
    bool is_divx = fp_text_starts(text, "DivX");
    fp_note_header(inspector, &inspector->hashes[is_divx ? DIVX_VERSION : OTHER_VERSION], header);
    inspector->mpeg4.names_encoder |= is_divx || fp_text_starts(text, "XviD");
    while (text.size && !text.data[text.size - 1])
        text.size--;
    if (is_divx) /* as in DivX503b1393p */
        inspector->mpeg4.is_packed = text.data[text.size - 1] == 'p';
}

static void read_group(fp_mpeg4_stream *stream, fp_bytes header) {
    fp_bits bits = {.rest = fp_bytes_after(header, 1)};
    uint32_t hours = fp_bits_read(&bits, 5);
    uint32_t minutes = fp_bits_read(&bits, 6);
    bool has_marker = fp_bits_read(&bits, 1);
    uint32_t seconds = fp_bits_read(&bits, 6);
    if (has_marker || hours || minutes || seconds)
        stream->seconds = (hours * 60 + minutes) * 60 + seconds;
}

/* Reads the headers before the first picture. Returns that picture, from the last byte of its
 * start code on. */
static fp_bytes read_headers(fp_inspector *inspector, fp_bytes bytes) {
    while ((bytes = fp_after_start_code(bytes)).size && bytes.data[0] != VOP) {
        uint8_t code = bytes.data[0];
        if (code >= FIRST_LAYER && code <= LAST_LAYER)
            read_layer(inspector, fp_before_start_code(bytes));
        else if (code == USER_DATA)
            read_user_data(inspector, fp_before_start_code(bytes));
        else if (code == OBJECT) /* it holds the colour tags */
            fp_note_header(inspector, &inspector->hashes[VISUAL_OBJECT],
                           fp_before_start_code(bytes));
        else if (code == GROUP)
            read_group(&inspector->mpeg4, bytes);
    }
    return bytes;
}

static fp_bytes find_picture(fp_bytes bytes) {
    while ((bytes = fp_after_start_code(bytes)).size && bytes.data[0] != VOP)
        continue;
    return bytes;
}

typedef struct {
    bool is_sound, is_coded;
    uint32_t type;
    int64_t seconds, ticks; /* `seconds` counts from the second of the group, or of an anchor */
} picture;

static picture read_picture(const fp_mpeg4_stream *stream, fp_bytes bytes) {
    fp_bits bits = {.rest = fp_bytes_after(bytes, 1)};
    picture found = {.type = fp_bits_read(&bits, 2)};
    while (fp_bits_read(&bits, 1))
        found.seconds++;
    fp_bits_skip(&bits, 1);
    found.ticks = fp_bits_read(&bits, stream->tick_bits);
    bool has_marker = fp_bits_read(&bits, 1);
    found.is_coded = fp_bits_read(&bits, 1);
    found.is_sound = has_marker && !bits.failed;
    return found;
}

static int64_t divide_to_nearest(int64_t a, int64_t b) {
    return (a >= 0 ? a + b / 2 : a - b / 2) / b;
}

/* A decoder drops a B picture whose time is not between those of its anchors, as at a joint. */
static bool is_between_anchors(fp_mpeg4_stream *stream, picture b) {
    int64_t time = (stream->seconds_before + b.seconds) * stream->ticks_a_second + b.ticks;
    int64_t first = stream->anchor_time - stream->anchor_gap, last = stream->anchor_time;
    if (time <= first || time >= last || stream->anchor_gap > UINT16_MAX)
        return false;
    if (!stream->frame_ticks)
        stream->frame_ticks = time - first;
    int64_t frame = divide_to_nearest(time, stream->frame_ticks);
    return !stream->is_interlaced || (divide_to_nearest(first, stream->frame_ticks) < frame &&
                                      frame < divide_to_nearest(last, stream->frame_ticks));
}

static void note_anchor(fp_mpeg4_stream *stream, picture anchor) {
    stream->seconds_before = stream->seconds;
    stream->seconds += anchor.seconds;
    int64_t time = stream->seconds * stream->ticks_a_second + anchor.ticks;
    stream->anchor_gap = time - stream->anchor_time;
    stream->anchor_time = time;
    stream->anchors += anchor.is_coded && stream->anchors < 2;
}

/* A decoder refuses an anchor with less than half a bit for each macroblock. */
static bool is_too_small(const fp_inspector *inspector, size_t size) {
    enum { LONGEST_HEADER = 6 };
    int macroblocks =
        (inspector->sequence_width + 15) / 16 * ((inspector->sequence_height + 15) / 16);
    return size < LONGEST_HEADER + (size_t)macroblocks / 16;
}

/* Notes the picture that the decoder takes for this packet, which has `size` bytes. */
static void take_picture(fp_inspector *inspector, fp_bytes bytes, size_t size,
                         fp_packet_info *info) {
    fp_mpeg4_stream *stream = &inspector->mpeg4;
    picture taken = read_picture(stream, bytes);
    bool is_b = taken.type == B_VOP;
    info->needs_decode |= !inspector->has_sequence || !taken.is_sound;
    if (is_b) {
        /* Without two anchors it precedes the first keyframe, which the packet checks notice. */
        bool is_dropped =
            stream->anchors == 2 ? !is_between_anchors(stream, taken) : info->out_of_turn;
        info->needs_decode |= is_dropped || stream->may_lack_delay;
        /* FFmpeg scales the motion of fields by the time of the first B picture that it sees. */
        inspector->needs_every_picture |= stream->is_interlaced;
    } else {
        note_anchor(stream, taken);
        info->needs_decode |= taken.is_coded && is_too_small(inspector, size);
    }
    if (is_b || !inspector->has_sequence)
        inspector->reordering = FP_REORDERS;
    if (taken.is_coded || info->needs_decode)
        fp_mpeg_note_picture(inspector, taken.type == I_VOP, is_b, info);
    else
        info->empty = info->hidden = info->may_repeat = true;
}

/* If the bytes hold another picture, keeps it for the next packet, as a decoder does. */
static void keep_packed(fp_inspector *inspector, fp_bytes bytes, fp_packet_info *info) {
    enum { LONGEST_PLACEHOLDER = 7 };
    fp_mpeg4_stream *stream = &inspector->mpeg4;
    fp_bytes next = find_picture(bytes);
    if (!next.size)
        return;
    picture found = read_picture(stream, next);
    bool is_placeholder =
        !found.is_coded && (found.type == P_VOP || bytes.size <= LONGEST_PLACEHOLDER);
    if (is_placeholder && info->out_of_turn)
        return;
    info->out_of_turn = true;
    info->needs_decode |=
        found.type != B_VOP || info->empty || next.size + 3 <= LONGEST_PLACEHOLDER;
    stream->packed_size = FP_MIN(next.size, sizeof stream->packed);
    memcpy(stream->packed, next.data, stream->packed_size);
}

/* Takes the packed picture in place of this packet's. The packet's own headers are not read, but
 * a new sequence makes the decoder forget the packed picture. */
static void take_packed(fp_inspector *inspector, const fp_packet *packet, fp_packet_info *info) {
    fp_mpeg4_stream *stream = &inspector->mpeg4;
    fp_bytes bytes = fp_packet_part(packet, 0, SIZE_MAX), first = fp_after_start_code(bytes);
    info->out_of_turn = true;
    info->needs_decode |= first.size && first.data[0] == SEQUENCE;
    take_picture(inspector, (fp_bytes){stream->packed, stream->packed_size}, 0, info);
    stream->packed_size = 0;
    keep_packed(inspector, bytes, info);
}

static void inspect(fp_inspector *inspector, const fp_packet *packet, fp_packet_info *info) {
    enum { LONGEST_HEADERS = 1024 };
    fp_mpeg4_stream *stream = &inspector->mpeg4;
    if (stream->packed_size) {
        take_packed(inspector, packet, info);
        return;
    }
    if (packet->full_size == 1) { /* DivX's filler for a picture that is delayed */
        info->empty = info->hidden = stream->names_encoder;
        return;
    }
    fp_bytes start = packet->bytes;
    if (packet->read && (start.size < 4 || fp_be32(start.data) != (1 << 8 | VOP)))
        start = fp_packet_part(packet, 0, LONGEST_HEADERS);
    fp_bytes first = read_headers(inspector, start);
    if (!first.size)
        return;
    size_t offset = (size_t)(first.data - start.data);
    take_picture(inspector, first, packet->full_size - offset, info);

    /* A second picture matters only in a packed stream, so only there is it worth a read. */
    if (stream->is_packed)
        keep_packed(inspector, fp_packet_part(packet, offset, SIZE_MAX), info);
    else if (!packet->read)
        info->needs_decode |= find_picture(first).size > 0;
}

static void configure(fp_inspector *inspector, fp_bytes extradata) {
    read_headers(inspector, extradata);
}

const fp_codec fp_mpeg4 = {
    .name = "mpeg4", .configure = configure, .inspect = inspect, .hides_packets = true};
