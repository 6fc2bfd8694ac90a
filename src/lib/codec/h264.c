/* H.264: the syntax is that of ITU-T H.264, 7.3 and E.1. */
#include "lib/codec/nal.h"

enum { SLICE = 1, IDR = 5, SEI, SPS, PPS, DELIMITER, END_OF_SEQUENCE, END_OF_STREAM, FILLER };
enum { BASELINE = 66, B_SLICE = 1, I_SLICE = 2, SI_SLICE = 4 };

static void skip_scaling_lists(fp_bits *bits, int lists) {
    for (int list = 0; list < lists; list++) {
        if (!fp_bits_read(bits, 1))
            continue;
        for (unsigned i = 0, scale = 8; i < (list < 6 ? 16U : 64U) && scale; i++) {
            uint32_t code = fp_bits_golomb(bits, 256);
            scale = (code & 1 ? scale + (code + 1) / 2 : scale + 256 - code / 2) % 256;
        }
    }
}

static bool skip_hrd(fp_bits *bits) {
    if (!fp_bits_read(bits, 1))
        return false;
    uint32_t buffers = fp_bits_golomb(bits, 31) + 1;
    fp_bits_skip(bits, 8);
    while (buffers--) {
        fp_bits_skip_golombs(bits, 2);
        fp_bits_skip(bits, 1);
    }
    fp_bits_skip(bits, 20);
    return true;
}

/* `bits` is at the flag that says whether there is a VUI. */
static bool has_square_pixels(fp_bits bits) {
    enum { SQUARE = 1 };
    bool has_vui = fp_bits_read(&bits, 1);
    bool states_aspect = has_vui && fp_bits_read(&bits, 1);
    uint32_t aspect = states_aspect ? fp_bits_read(&bits, 8) : SQUARE;
    return aspect == SQUARE && !bits.failed;
}

/* Reads up to max_num_reorder_frames, which many encoders leave out. */
static void read_vui(fp_inspector *inspector, fp_sps *sps, fp_bits bits) {
    if (!fp_bits_read(&bits, 1))
        return;
    fp_nal_read_colours(inspector, &bits);
    if (fp_bits_read(&bits, 1)) /* chroma location */
        fp_bits_skip_golombs(&bits, 2);
    if (fp_bits_read(&bits, 1)) /* timing */
        fp_bits_skip(&bits, 65);
    bool nal_hrd = skip_hrd(&bits), vcl_hrd = skip_hrd(&bits);
    fp_bits_skip(&bits, nal_hrd || vcl_hrd ? 2 : 1);
    if (!fp_bits_read(&bits, 1))
        return;
    fp_bits_skip(&bits, 1);
    fp_bits_skip_golombs(&bits, 4);
    sps->delay = (uint8_t)fp_bits_golomb(&bits, FP_MOST_DELAY);
    sps->states_delay = !bits.failed;
}

static bool read_sps(fp_inspector *inspector, fp_bits *bits, fp_bytes unit) {
    static const uint8_t high_profiles[] = {100, 110, 122, 244, 44, 83, 86, 118, 128, 138, 144};
    fp_sps sps = {0};
    uint32_t profile = fp_bits_read(bits, 8);
    fp_bits_skip(bits, 16); /* constraints and level */
    uint32_t id = fp_bits_golomb(bits, 31);
    uint32_t chroma = 1;
    if (memchr(high_profiles, (int)profile, sizeof high_profiles)) {
        chroma = fp_bits_golomb(bits, 3);
        sps.separate_planes = chroma == 3 && fp_bits_read(bits, 1);
        fp_bits_skip_golombs(bits, 2);
        fp_bits_skip(bits, 1);
        if (fp_bits_read(bits, 1))
            skip_scaling_lists(bits, chroma == 3 ? 12 : 8);
    }
    sps.frame_number_bits = (uint8_t)(fp_bits_golomb(bits, 12) + 4);
    sps.order_type = (uint8_t)fp_bits_golomb(bits, 2);
    if (sps.order_type == 0) {
        sps.order_bits = (uint8_t)(fp_bits_golomb(bits, 12) + 4);
    } else if (sps.order_type == 1) {
        fp_bits_skip(bits, 1);
        fp_bits_skip_golombs(bits, 2);
        fp_bits_skip_golombs(bits, fp_bits_golomb(bits, 255));
    }
    fp_bits_golomb(bits, 16);
    fp_bits_skip(bits, 1);
    sps.width = 16 * ((int)fp_bits_golomb(bits, FP_MAX_CODED_SIDE / 16) + 1);
    sps.height = 16 * ((int)fp_bits_golomb(bits, FP_MAX_CODED_SIDE / 16) + 1);
    sps.frames_only = fp_bits_read(bits, 1);
    int fields = sps.frames_only ? 1 : 2;
    fp_bits_skip(bits, (unsigned)fields);
    sps.height *= fields;
    fp_nal_read_crop(&sps, bits, chroma, fields);
    if (bits->failed)
        return false;
    sps.square_pixels = has_square_pixels(*bits);
    read_vui(inspector, &sps, *bits);
    fp_nal_keep_sps(inspector, id, sps, unit);
    inspector->needs_scan |= !sps.frames_only;
    if (profile == BASELINE || sps.order_type == 2 || (sps.states_delay && !sps.delay))
        inspector->reordering = FP_NEVER_REORDERS;
    else
        inspector->reordering = sps.states_delay ? FP_REORDERS : FP_MAY_REORDER;
    return true;
}

static bool read_pps(fp_inspector *inspector, fp_bits *bits, fp_bytes unit) {
    uint32_t id = fp_bits_golomb(bits, 255), sps = fp_bits_golomb(bits, 31);
    if (!bits->failed)
        fp_nal_keep_pps(inspector, id, (fp_pps){.sps = (uint8_t)sps}, unit);
    return !bits->failed;
}

/* Mirrors FFmpeg's h264_select_output_frame, which drops a picture that comes too late. If the
 * stream states no delay, a gap between the two highest order counts makes it hold one picture
 * back. */
static void follow_delay(fp_inspector *inspector, const fp_sps *sps, fp_packet_info *info) {
    const fp_reorder_window *window = &inspector->order.window;
    if (sps->states_delay && sps->delay > inspector->delay)
        inspector->delay = sps->delay;
    if (inspector->order.depth > inspector->delay)
        info->needed_delay = inspector->order.depth;
    bool has_gap = window->count > 1 && window->highest[0] - window->highest[1] > 2;
    if (has_gap && !sps->states_delay && !inspector->delay)
        inspector->delay = 1;
}

/* A gap in frame_num means that references are missing, as where a cut was joined on without its
 * keyframe. A decoder invents them, and may then drop pictures that seem to come too late. */
static void follow_frame_number(fp_inspector *inspector, const fp_sps *sps, uint32_t number,
                                bool reference, fp_packet_info *info) {
    if (inspector->knows_frame_number && !info->closed)
        info->needs_decode |= number != inspector->next_frame_number;
    inspector->knows_frame_number = true;
    inspector->next_frame_number = fp_bit_field(number + reference, 0, sps->frame_number_bits);
}

/* On entry, `info->key` says that a recovery point precedes the slice. The container's keyframe
 * flag is not trusted: after an I picture without a recovery point, pictures may still refer to
 * earlier ones. */
static void read_slice(fp_inspector *inspector, fp_bits *bits, bool idr, bool reference,
                       fp_packet_info *info) {
    if (fp_bits_golomb(bits, UINT32_MAX))
        return; /* not the picture's first slice */
    info->count++;
    uint32_t kind = fp_bits_golomb(bits, 9) % 5;
    const fp_pps *pps = &inspector->pps[fp_bits_golomb(bits, 255)];
    const fp_sps *sps = &inspector->sps[pps->sps];
    fp_bits_skip(bits, sps->separate_planes ? 2 : 0);
    uint32_t frame_number = fp_bits_read(bits, sps->frame_number_bits);
    bool field = !sps->frames_only && fp_bits_read(bits, 1);
    bool intra = kind == I_SLICE || kind == SI_SLICE;
    fp_bits_skip_golombs(bits, idr);
    uint32_t order = fp_bits_read(bits, sps->order_bits);
    if (bits->failed || !pps->present || field) {
        info->needs_decode = true;
        info->key = false;
        return;
    }
    info->needs_decode |= info->key && !intra; /* intra refresh */
    info->key = idr || (info->key && intra);
    info->closed = idr;
    info->disposable &= !reference;
    fp_nal_activate(inspector, pps->sps, info);
    follow_frame_number(inspector, sps, frame_number, reference, info);
    if (sps->order_type == 0) {
        fp_picture_order_note(&inspector->order, order, sps->order_bits, reference, info);
        follow_delay(inspector, sps, info);
    } else {
        info->direction = sps->order_type == 2;
        info->needs_decode |= kind == B_SLICE && inspector->reordering == FP_MAY_REORDER;
    }
}

static void read_unit(fp_inspector *inspector, fp_bytes unit, fp_packet_info *info) {
    enum { FORBIDDEN = 0x80, REFERENCE = 0x60, TYPE = 0x1f };
    int type = unit.data[0] & TYPE;
    fp_bits bits = fp_nal_bits(unit, 1);
    info->needs_decode |= (unit.data[0] & FORBIDDEN) != 0;
    if (type >= SEI && type <= FILLER)
        info->has_markers = true;
    else
        info->has_slices = true;
    if (type == SLICE || type == IDR) {
        read_slice(inspector, &bits, type == IDR, unit.data[0] & REFERENCE, info);
    } else if (type == SPS) {
        info->needs_decode |= !read_sps(inspector, &bits, unit);
    } else if (type == PPS) {
        info->needs_decode |= !read_pps(inspector, &bits, unit);
    } else if (type == SEI && !info->count) {
        int frames_to_recovery = fp_nal_read_sei(inspector, &bits);
        info->key |= frames_to_recovery == 0;
        info->needs_decode |= frames_to_recovery > 0;
    } else if (type == END_OF_SEQUENCE) {
        inspector->restarts = true;
    }
}

static void configure(fp_inspector *inspector, fp_bytes avcc) {
    enum { LENGTH_SIZE = 0x03, SPS_COUNT = 0x1f };
    if (fp_nal_configure_raw(inspector, avcc, read_unit) || avcc.size < 7)
        return;
    inspector->nal_length_size = (avcc.data[4] & LENGTH_SIZE) + 1;
    fp_bytes rest =
        fp_nal_read_array(inspector, fp_bytes_after(avcc, 6), avcc.data[5] & SPS_COUNT, read_unit);
    if (rest.size)
        fp_nal_read_array(inspector, fp_bytes_after(rest, 1), rest.data[0], read_unit);
}

static bool is_slice(uint8_t first) {
    return fp_bit_field(first, 0, 5) <= IDR;
}

static void inspect(fp_inspector *inspector, const fp_packet *packet, fp_packet_info *info) {
    fp_nal_walk(inspector, packet, is_slice, read_unit, info);
}

const fp_codec fp_h264 = {
    .name = "h264", .configure = configure, .inspect = inspect, .obeys_edits = true};
