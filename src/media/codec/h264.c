/* H.264: the syntax is that of ITU-T H.264, 7.3 and E.1. */
#include "media/codec/nal.h"

enum { SLICE = 1, IDR = 5, SEI = 6, SPS = 7, PPS = 8 };
enum { BASELINE = 66, RECOVERY_POINT = 6 };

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

/* From the VUI's max_num_reorder_frames, which many encoders leave out. */
static fp_reordering read_reordering(fp_bits bits) {
    if (!fp_bits_read(&bits, 1))
        return FP_MAY_REORDER;
    if (fp_bits_read(&bits, 1) && fp_bits_read(&bits, 8) == 255) /* aspect ratio */
        fp_bits_skip(&bits, 32);
    if (fp_bits_read(&bits, 1)) /* overscan */
        fp_bits_skip(&bits, 1);
    if (fp_bits_read(&bits, 1) && fp_bits_read(&bits, 5) & 1) /* colour */
        fp_bits_skip(&bits, 24);
    if (fp_bits_read(&bits, 1)) /* chroma location */
        fp_bits_skip_golombs(&bits, 2);
    if (fp_bits_read(&bits, 1)) /* timing */
        fp_bits_skip(&bits, 65);
    bool nal_hrd = skip_hrd(&bits), vcl_hrd = skip_hrd(&bits);
    fp_bits_skip(&bits, nal_hrd || vcl_hrd ? 2 : 1);
    if (!fp_bits_read(&bits, 1))
        return FP_MAY_REORDER;
    fp_bits_skip(&bits, 1);
    fp_bits_skip_golombs(&bits, 4);
    uint32_t depth = fp_bits_golomb(&bits, 16);
    return bits.failed ? FP_MAY_REORDER : depth ? FP_REORDERS : FP_NEVER_REORDERS;
}

static bool read_sps(fp_inspector *inspector, fp_bits *bits) {
    static const uint8_t high_profiles[] = {100, 110, 122, 244, 44, 83, 86, 118, 128, 138, 144};
    fp_sps sps = {.present = true};
    uint32_t profile = fp_bits_read(bits, 24) >> 16, id = fp_bits_golomb(bits, 31), chroma = 1;
    if (memchr(high_profiles, (int)profile, sizeof high_profiles)) {
        chroma = fp_bits_golomb(bits, 3);
        sps.separate_planes = chroma == 3 && fp_bits_read(bits, 1);
        fp_bits_skip_golombs(bits, 2);
        if (fp_bits_read(bits, 2) & 1)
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
    int width = 16 * ((int)fp_bits_golomb(bits, FP_MAX_CODED_SIDE / 16) + 1);
    int height = 16 * ((int)fp_bits_golomb(bits, FP_MAX_CODED_SIDE / 16) + 1);
    sps.frames_only = fp_bits_read(bits, 1);
    int fields = sps.frames_only ? 1 : 2;
    fp_bits_skip(bits, (unsigned)fields);
    fp_nal_read_size(inspector, bits, width, height * fields, chroma, fields);
    if (bits->failed)
        return false;
    inspector->sps[id] = sps;
    inspector->needs_scan |= !sps.frames_only;
    inspector->reordering =
        profile == BASELINE || sps.order_type == 2 ? FP_NEVER_REORDERS : read_reordering(*bits);
    return true;
}

static bool read_pps(fp_inspector *inspector, fp_bits *bits) {
    uint32_t id = fp_bits_golomb(bits, 255), sps = fp_bits_golomb(bits, 31);
    if (!bits->failed)
        inspector->pps[id] = (fp_pps){.present = inspector->sps[sps].present, .sps = (uint8_t)sps};
    return !bits->failed;
}

static uint32_t read_sei_number(fp_bits *bits) {
    uint32_t total = 0, byte;
    do
        total += byte = fp_bits_read(bits, 8);
    while (byte == 255);
    return total;
}

static bool holds_recovery_point(fp_bits *bits) {
    for (;;) {
        uint32_t type = read_sei_number(bits), size = read_sei_number(bits);
        if (bits->failed || type == RECOVERY_POINT)
            return !bits->failed;
        if (size + 2 >= bits->rest.size) /* the last message, such as x264's long one */
            return false;
        while (size--)
            fp_bits_skip(bits, 8);
    }
}

/* On entry `picture->key` says that the container or an SEI calls this a place to start. */
static void read_slice(fp_inspector *inspector, fp_bits *bits, bool idr, bool reference,
                       fp_picture *picture) {
    if (fp_bits_golomb(bits, UINT32_MAX))
        return; /* not the picture's first slice */
    picture->count++;
    uint32_t kind = fp_bits_golomb(bits, 9) % 5;
    const fp_pps *pps = &inspector->pps[fp_bits_golomb(bits, 255)];
    const fp_sps *sps = &inspector->sps[pps->sps];
    fp_bits_skip(bits, sps->frame_number_bits + (sps->separate_planes ? 2U : 0U));
    bool field = !sps->frames_only && fp_bits_read(bits, 1), intra = kind == 2 || kind == 4;
    fp_bits_skip_golombs(bits, idr);
    uint32_t order = fp_bits_read(bits, sps->order_bits);
    if (bits->failed || !pps->present || field) {
        picture->odd = true;
        picture->key = false;
        return;
    }
    picture->odd |= picture->closed && !intra; /* intra refresh */
    picture->key = idr || (picture->key && intra);
    picture->closed = idr;
    picture->disposable &= !reference;
    if (sps->order_type == 0) {
        fp_order_note(&inspector->order, order, sps->order_bits, reference, picture);
    } else {
        inspector->order.started = true;
        picture->direction = sps->order_type == 2;
    }
}

static void read_unit(fp_inspector *inspector, fp_bytes unit, fp_picture *picture) {
    int type = unit.data[0] & 31;
    fp_bits bits = {.rest = fp_bytes_after(unit, 1)};
    picture->odd |= unit.data[0] >> 7;
    if (type == SLICE || type == IDR) {
        read_slice(inspector, &bits, type == IDR, unit.data[0] >> 5, picture);
    } else if (type == SPS || type == PPS) {
        picture->odd |= !(type == SPS ? read_sps(inspector, &bits) : read_pps(inspector, &bits));
        picture->disposable = false;
    } else if (type == SEI && !picture->count && holds_recovery_point(&bits)) {
        picture->key = picture->closed = true; /* until the slice says what it is */
    }
}

static void configure(fp_inspector *inspector, fp_bytes avcc) {
    if (fp_nal_configure_raw(inspector, avcc, read_unit) || avcc.size < 7)
        return;
    inspector->nal_length_size = (avcc.data[4] & 3) + 1;
    fp_bytes rest =
        fp_nal_read_array(inspector, fp_bytes_after(avcc, 6), avcc.data[5] & 31, read_unit);
    if (rest.size)
        fp_nal_read_array(inspector, fp_bytes_after(rest, 1), rest.data[0], read_unit);
}

static void inspect(fp_inspector *inspector, const fp_packet *packet, fp_picture *picture) {
    picture->key = packet->marked_key;
    picture->disposable = true;
    fp_nal_walk(inspector, packet, read_unit, picture);
    picture->key &= picture->count > 0;
}

const fp_codec fp_h264 = {"h264", configure, inspect, true};
