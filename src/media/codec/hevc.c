/* HEVC: the syntax is that of ITU-T H.265, 7.3. */
#include "media/codec/nal.h"

enum { RADL_N = 6, RASL_R = 9, BLA_FIRST = 16, IDR_FIRST = 19, IDR_LAST = 20, CRA = 21 };
enum { VPS = 32, SPS, PPS, END_OF_SEQUENCE = 36, END_OF_STREAM };

static void skip_profiles(fp_bits *bits, unsigned sub_layers) {
    fp_bits_skip(bits, 96);
    uint32_t flags = sub_layers ? fp_bits_read(bits, 16) : 0;
    for (unsigned i = 0; i < sub_layers; i++)
        fp_bits_skip(bits, (flags >> (15 - 2 * i) & 1) * 88 + (flags >> (14 - 2 * i) & 1) * 8);
}

static bool read_sps(fp_inspector *inspector, fp_bits *bits) {
    fp_sps sps = {.present = true, .highest_layer = fp_bits_read(bits, 8) >> 1 & 7};
    skip_profiles(bits, sps.highest_layer);
    uint32_t id = fp_bits_golomb(bits, 15), chroma = fp_bits_golomb(bits, 3);
    sps.separate_planes = chroma == 3 && fp_bits_read(bits, 1);
    int width = (int)fp_bits_golomb(bits, FP_MAX_CODED_SIDE);
    int height = (int)fp_bits_golomb(bits, FP_MAX_CODED_SIDE);
    fp_nal_read_size(inspector, bits, width, height, chroma, 1);
    fp_bits_skip_golombs(bits, 2);
    sps.order_bits = (uint8_t)(fp_bits_golomb(bits, 12) + 4);
    fp_bits_skip_golombs(bits, 3 * sps.highest_layer * fp_bits_read(bits, 1) + 1);
    uint32_t depth = fp_bits_golomb(bits, 16);
    if (bits->failed)
        return false;
    inspector->sps[id] = sps;
    inspector->reordering = depth ? FP_REORDERS : FP_NEVER_REORDERS;
    return true;
}

static bool read_pps(fp_inspector *inspector, fp_bits *bits) {
    uint32_t id = fp_bits_golomb(bits, 63), sps = fp_bits_golomb(bits, 15);
    uint32_t flags = fp_bits_read(bits, 5);
    if (bits->failed)
        return false;
    inspector->pps[id] = (fp_pps){.present = inspector->sps[sps].present,
                                  .has_output_flag = flags >> 3 & 1,
                                  .sps = (uint8_t)sps,
                                  .extra_bits = flags & 7};
    inspector->needs_scan |= inspector->pps[id].has_output_flag;
    return true;
}

static void read_slice(fp_inspector *inspector, fp_bits *bits, int type, int layer,
                       fp_picture *picture) {
    if (!fp_bits_read(bits, 1))
        return; /* not the picture's first slice */
    picture->count++;
    picture->key = type >= BLA_FIRST;
    picture->closed = type == IDR_FIRST || type == IDR_LAST;
    /* This makes a decoder drop the pictures that are still waiting to be shown. */
    bool drops_prior =
        picture->key && fp_bits_read(bits, 1) && inspector->reordering == FP_REORDERS;
    const fp_pps *pps = &inspector->pps[fp_bits_golomb(bits, 63)];
    const fp_sps *sps = &inspector->sps[pps->sps];
    fp_bits_skip(bits, pps->extra_bits);
    fp_bits_golomb(bits, 2);
    bool withheld = pps->has_output_flag && !fp_bits_read(bits, 1);
    fp_bits_skip(bits, sps->separate_planes ? 2 : 0);
    uint32_t order = picture->closed ? 0 : fp_bits_read(bits, sps->order_bits);
    bool broken_link = picture->key && type < IDR_FIRST;
    if (bits->failed || !pps->present || withheld || broken_link ||
        (drops_prior && picture->closed)) {
        picture->odd = true;
        return;
    }
    bool unreferenced = type < BLA_FIRST && type % 2 == 0,
         leading = type >= RADL_N && type <= RASL_R;
    /* A higher temporal layer may still refer to a picture that its own layer does not. */
    picture->disposable &= unreferenced && layer == sps->highest_layer;
    fp_order_note(&inspector->order, order, sps->order_bits, !layer && !unreferenced && !leading,
                  picture);
}

static void read_unit(fp_inspector *inspector, fp_bytes unit, fp_picture *picture) {
    if (unit.size < 2 || unit.data[0] >> 7) {
        picture->odd = true;
        return;
    }
    uint32_t header = fp_be16(unit.data);
    int type = (int)(header >> 9);
    fp_bits bits = {.rest = fp_bytes_after(unit, 2)};
    if (header >> 3 & 63)
        return; /* another view, or alpha */
    if (type <= RASL_R || (type >= BLA_FIRST && type <= CRA))
        read_slice(inspector, &bits, type, (int)(header & 7) - 1, picture);
    else if (type == SPS || type == PPS)
        picture->odd |= !(type == SPS ? read_sps(inspector, &bits) : read_pps(inspector, &bits));
    picture->odd |= type == END_OF_SEQUENCE || type == END_OF_STREAM;
    picture->disposable &= type < VPS || type > PPS;
}

static void configure(fp_inspector *inspector, fp_bytes hvcc) {
    if (fp_nal_configure_raw(inspector, hvcc, read_unit) || hvcc.size < 23)
        return;
    inspector->nal_length_size = (hvcc.data[21] & 3) + 1;
    fp_bytes rest = fp_bytes_after(hvcc, 23);
    for (int arrays = hvcc.data[22]; arrays && rest.size > 3; arrays--)
        rest = fp_nal_read_array(inspector, fp_bytes_after(rest, 3), fp_be16(rest.data + 1),
                                 read_unit);
}

static void inspect(fp_inspector *inspector, const fp_packet *packet, fp_picture *picture) {
    picture->disposable = true;
    fp_nal_walk(inspector, packet, read_unit, picture);
}

const fp_codec fp_hevc = {"hevc", configure, inspect, true};
