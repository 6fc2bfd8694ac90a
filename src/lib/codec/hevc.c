/* HEVC: the syntax is that of ITU-T H.265, 7.3. */
#include "lib/codec/nal.h"

enum { RADL_N = 6, RASL_R = 9, BLA_FIRST = 16, IDR_FIRST = 19, IDR_LAST = 20, CRA = 21 };
enum { VPS = 32, SPS, PPS, DELIMITER, END_OF_SEQUENCE, END_OF_STREAM, FILLER, SEI, LATE_SEI };

static void skip_profiles(fp_bits *bits, unsigned sub_layers) {
    enum { PROFILE_BITS = 88, LEVEL_BITS = 8, MOST_SUB_LAYERS = 8 };
    fp_bits_skip(bits, PROFILE_BITS + LEVEL_BITS);
    if (!sub_layers)
        return;
    unsigned following = 0;
    for (unsigned i = 0; i < sub_layers; i++) {
        following += fp_bits_read(bits, 1) ? PROFILE_BITS : 0;
        following += fp_bits_read(bits, 1) ? LEVEL_BITS : 0;
    }
    fp_bits_skip(bits, 2 * (MOST_SUB_LAYERS - sub_layers) + following);
}

static void skip_scaling_lists(fp_bits *bits) {
    for (unsigned size = 0; size < 4; size++) {
        for (unsigned list = 0; list < 6; list += size == 3 ? 3 : 1) {
            if (!fp_bits_read(bits, 1))
                fp_bits_skip_golombs(bits, 1);
            else
                fp_bits_skip_golombs(bits, (size ? 64 : 16) + (size > 1));
        }
    }
}

/* Skips a short-term reference set that is predicted from a set of `previous` pictures. Returns
 * how many pictures it has. */
static uint32_t skip_predicted_references(fp_bits *bits, uint32_t previous) {
    uint32_t pictures = 0;
    fp_bits_skip(bits, 1);
    fp_bits_skip_golombs(bits, 1);
    for (uint32_t i = 0; i <= previous; i++) {
        bool used_now = fp_bits_read(bits, 1);
        pictures += used_now || fp_bits_read(bits, 1);
    }
    return pictures;
}

static void skip_reference_sets(fp_bits *bits, unsigned order_bits) {
    uint32_t sets = fp_bits_golomb(bits, 64), pictures = 0;
    for (uint32_t set = 0; set < sets; set++) {
        if (set && fp_bits_read(bits, 1)) {
            pictures = skip_predicted_references(bits, pictures);
            continue;
        }
        pictures = fp_bits_golomb(bits, 16);
        pictures += fp_bits_golomb(bits, 16);
        for (uint32_t i = 0; i < pictures; i++) {
            fp_bits_skip_golombs(bits, 1);
            fp_bits_skip(bits, 1);
        }
    }
    if (fp_bits_read(bits, 1)) /* long-term pictures */
        fp_bits_skip(bits, fp_bits_golomb(bits, 32) * (order_bits + 1));
}

/* `bits` is just after sps_max_num_reorder_pics. */
static void find_colours(fp_inspector *inspector, fp_bits bits, unsigned order_bits) {
    fp_bits_skip_golombs(&bits, 7);
    bool scales = fp_bits_read(&bits, 1);
    if (scales && fp_bits_read(&bits, 1))
        skip_scaling_lists(&bits);
    fp_bits_skip(&bits, 2);
    if (fp_bits_read(&bits, 1)) { /* PCM */
        fp_bits_skip(&bits, 8);
        fp_bits_skip_golombs(&bits, 2);
        fp_bits_skip(&bits, 1);
    }
    skip_reference_sets(&bits, order_bits);
    fp_bits_skip(&bits, 2);
    if (fp_bits_read(&bits, 1) && !bits.failed)
        fp_nal_read_colours(inspector, &bits);
}

static bool read_sps(fp_inspector *inspector, fp_bits *bits, fp_bytes unit) {
    fp_bits_skip(bits, 4);
    fp_sps sps = {.highest_layer = (uint8_t)fp_bits_read(bits, 3)};
    fp_bits_skip(bits, 1);
    skip_profiles(bits, sps.highest_layer);
    uint32_t id = fp_bits_golomb(bits, 15), chroma = fp_bits_golomb(bits, 3);
    sps.separate_planes = chroma == 3 && fp_bits_read(bits, 1);
    sps.width = (int)fp_bits_golomb(bits, FP_MAX_CODED_SIDE);
    sps.height = (int)fp_bits_golomb(bits, FP_MAX_CODED_SIDE);
    fp_nal_read_crop(&sps, bits, chroma, 1);
    fp_bits_skip_golombs(bits, 2);
    sps.order_bits = (uint8_t)(fp_bits_golomb(bits, 12) + 4);
    fp_bits_skip_golombs(bits, 3 * sps.highest_layer * fp_bits_read(bits, 1) + 1);
    uint32_t depth = fp_bits_golomb(bits, FP_MOST_DELAY);
    if (bits->failed)
        return false;
    find_colours(inspector, *bits, sps.order_bits);
    fp_nal_keep_sps(inspector, id, sps, unit);
    inspector->reordering = depth ? FP_REORDERS : FP_NEVER_REORDERS;
    return true;
}

static bool read_pps(fp_inspector *inspector, fp_bits *bits, fp_bytes unit) {
    uint32_t id = fp_bits_golomb(bits, 63), sps = fp_bits_golomb(bits, 15);
    fp_pps pps = {.sps = (uint8_t)sps};
    fp_bits_skip(bits, 1);
    pps.has_output_flag = fp_bits_read(bits, 1);
    pps.extra_bits = (uint8_t)fp_bits_read(bits, 3);
    if (bits->failed)
        return false;
    fp_nal_keep_pps(inspector, id, pps, unit);
    inspector->needs_scan |= pps.has_output_flag;
    return true;
}

/* When a video parameter set is replaced, FFmpeg drops every set that depends on it. */
static void read_vps(fp_inspector *inspector, fp_bits *bits, fp_bytes unit) {
    uint32_t *hash = &inspector->hashes[fp_bits_read(bits, 4)];
    bool replaces = *hash;
    if (!fp_nal_note_set(inspector, hash, unit) || !replaces)
        return;
    inspector->restarts = true;
    memset(inspector->sps, 0, sizeof inspector->sps);
    memset(inspector->pps, 0, sizeof inspector->pps);
}

static void read_slice(fp_inspector *inspector, fp_bits *bits, int type, int layer,
                       fp_packet_info *info) {
    if (!fp_bits_read(bits, 1))
        return; /* not the picture's first slice */
    info->count++;
    info->key = type >= BLA_FIRST;
    info->closed = type == IDR_FIRST || type == IDR_LAST;
    /* This makes a decoder drop the pictures that are still waiting to be shown. */
    bool drops_prior = info->key && fp_bits_read(bits, 1) && inspector->reordering == FP_REORDERS;
    const fp_pps *pps = &inspector->pps[fp_bits_golomb(bits, 63)];
    const fp_sps *sps = &inspector->sps[pps->sps];
    fp_bits_skip(bits, pps->extra_bits);
    fp_bits_golomb(bits, 2);
    bool withheld = pps->has_output_flag && !fp_bits_read(bits, 1);
    fp_bits_skip(bits, sps->separate_planes ? 2 : 0);
    uint32_t order = info->closed ? 0 : fp_bits_read(bits, sps->order_bits);
    bool broken_link = info->key && type < IDR_FIRST;
    if (bits->failed || !pps->present || withheld || broken_link || (drops_prior && info->closed)) {
        info->needs_decode = true;
        return;
    }
    fp_nal_activate(inspector, pps->sps, info);
    bool unreferenced = type < BLA_FIRST && type % 2 == 0,
         leading = type >= RADL_N && type <= RASL_R;
    /* A higher temporal layer may still refer to a picture that its own layer does not. */
    info->disposable &= unreferenced && layer == sps->highest_layer;
    fp_picture_order_note(&inspector->order, order, sps->order_bits,
                          !layer && !unreferenced && !leading, info);
    /* FFmpeg refuses a picture whose order count it still holds, as after a joint without its
     * keyframe. */
    info->needs_decode |= inspector->order.repeats;
}

static void read_unit(fp_inspector *inspector, fp_bytes unit, fp_packet_info *info) {
    enum { FORBIDDEN = 0x80 };
    if (unit.size < 2 || unit.data[0] & FORBIDDEN) {
        info->needs_decode = true;
        return;
    }
    uint32_t header = fp_be16(unit.data);
    int type = (int)fp_bit_field(header, 9, 6);
    bool other_layer = fp_bit_field(header, 3, 6); /* another view, or alpha */
    int temporal_layer = (int)fp_bit_field(header, 0, 3) - 1;
    fp_bits bits = fp_nal_bits(unit, 2);

    if (type >= VPS && type <= LATE_SEI)
        info->has_markers = true;
    else
        info->has_slices = true;
    if (other_layer)
        return;
    if (type <= RASL_R || (type >= BLA_FIRST && type <= CRA))
        read_slice(inspector, &bits, type, temporal_layer, info);
    else if (type == VPS)
        read_vps(inspector, &bits, unit);
    else if (type == SPS)
        info->needs_decode |= !read_sps(inspector, &bits, unit);
    else if (type == PPS)
        info->needs_decode |= !read_pps(inspector, &bits, unit);
    else if (type == SEI)
        fp_nal_read_sei(inspector, &bits);
    else if (type == END_OF_SEQUENCE || type == END_OF_STREAM)
        inspector->restarts = true;
}

static void configure(fp_inspector *inspector, fp_bytes hvcc) {
    enum { LENGTH_SIZE = 0x03 };
    if (fp_nal_configure_raw(inspector, hvcc, read_unit) || hvcc.size < 23)
        return;
    inspector->nal_length_size = (hvcc.data[21] & LENGTH_SIZE) + 1;
    fp_bytes rest = fp_bytes_after(hvcc, 23);
    for (int arrays = hvcc.data[22]; arrays && rest.size > 3; arrays--)
        rest = fp_nal_read_array(inspector, fp_bytes_after(rest, 3), fp_be16(rest.data + 1),
                                 read_unit);
}

static bool is_slice(uint8_t first) {
    return fp_bit_field(first, 1, 6) < VPS;
}

static void inspect(fp_inspector *inspector, const fp_packet *packet, fp_packet_info *info) {
    fp_nal_walk(inspector, packet, is_slice, read_unit, info);
}

const fp_codec fp_hevc = {
    .name = "hevc", .configure = configure, .inspect = inspect, .obeys_edits = true};
