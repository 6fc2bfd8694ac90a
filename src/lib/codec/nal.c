#include "lib/codec/nal.h"

#include <stdlib.h>

#include "lib/util/number.h"

static void walk_start_codes(fp_inspector *inspector, fp_bytes bytes, fp_nal_reader *read,
                             fp_packet_info *info) {
    for (fp_bytes unit = fp_after_start_code(bytes), next; unit.size; unit = next) {
        next = fp_after_start_code(unit);
        if (next.size)
            unit.size -= next.size + 3;
        if (unit.size)
            read(inspector, unit, info);
    }
}

static void walk_lengths(fp_inspector *inspector, const fp_packet *packet,
                         bool (*is_slice)(uint8_t first), fp_nal_reader *read,
                         fp_packet_info *info) {
    enum { LONGEST_SLICE_HEADER = 48 }; /* as far as it is read */
    size_t prefix = (size_t)inspector->nal_length_size;
    for (size_t at = 0;;) {
        fp_bytes start = fp_packet_part(packet, at, prefix + 1);
        if (start.size <= prefix)
            return;
        size_t size = 0;
        for (size_t i = 0; i < prefix; i++)
            size = size << 8 | start.data[i];
        at += prefix;
        size_t wanted = is_slice(start.data[prefix]) ? FP_MIN(size, LONGEST_SLICE_HEADER) : size;
        fp_bytes unit =
            size <= packet->full_size - at ? fp_packet_part(packet, at, wanted) : (fp_bytes){0};
        if (!unit.size) {
            info->needs_decode = info->broken = true;
            return;
        }
        read(inspector, unit, info);
        at += size;
        /* A decoder takes four remaining bytes for one more length, and refuses the packet. */
        info->needs_decode |= packet->full_size - at == 4;
    }
}

void fp_nal_walk(fp_inspector *inspector, const fp_packet *packet, bool (*is_slice)(uint8_t first),
                 fp_nal_reader *read, fp_packet_info *info) {
    info->disposable = true;
    if (inspector->nal_length_size)
        walk_lengths(inspector, packet, is_slice, read, info);
    else
        walk_start_codes(inspector, fp_packet_part(packet, 0, SIZE_MAX), read, info);
    if (info->count)
        return;
    bool sound = !info->needs_decode && fp_packet_reach(packet) == packet->full_size;
    info->empty = info->hidden = sound && info->has_markers && !info->has_slices;
    info->key = info->closed = false;
}

bool fp_nal_configure_raw(fp_inspector *inspector, fp_bytes extradata, fp_nal_reader *read) {
    if (extradata.size > 2 && (extradata.data[0] || extradata.data[1] || extradata.data[2] > 1))
        return false;
    walk_start_codes(inspector, extradata, read, &(fp_packet_info){0});
    return true;
}

fp_bytes fp_nal_read_array(fp_inspector *inspector, fp_bytes bytes, unsigned count,
                           fp_nal_reader *read) {
    for (; count && bytes.size > 2; count--) {
        size_t size = fp_be16(bytes.data);
        if (size && size <= bytes.size - 2)
            read(inspector, (fp_bytes){bytes.data + 2, size}, &(fp_packet_info){0});
        bytes = fp_bytes_after(bytes, size + 2);
    }
    return bytes;
}

void fp_nal_read_crop(fp_sps *sps, fp_bits *bits, unsigned chroma_format, int field_scale) {
    int crop[4] = {0};
    for (int side = fp_bits_read(bits, 1) ? 0 : 4; side < 4; side++)
        crop[side] = (int)fp_bits_golomb(bits, FP_MAX_CODED_SIDE);
    sps->width -= (crop[0] + crop[1]) * (chroma_format == 1 || chroma_format == 2 ? 2 : 1);
    sps->height -= (crop[2] + crop[3]) * (chroma_format == 1 ? 2 : 1) * field_scale;
    bits->failed |= sps->width <= 0 || sps->height <= 0;
}

void fp_nal_read_colours(fp_inspector *inspector, fp_bits *bits) {
    enum { CUSTOM_ASPECT = 255 };
    if (fp_bits_read(bits, 1) && fp_bits_read(bits, 8) == CUSTOM_ASPECT)
        fp_bits_skip(bits, 32);
    if (fp_bits_read(bits, 1)) /* overscan */
        fp_bits_skip(bits, 1);
    if (!fp_bits_read(bits, 1))
        return;
    fp_bits_skip(bits, 4);
    if (!fp_bits_read(bits, 1))
        return;
    fp_bits_skip(bits, 8);
    inspector->hdr |= fp_transfer_is_hdr(fp_bits_read(bits, 8));
    fp_bits_skip(bits, 8);
}

bool fp_nal_note_set(fp_inspector *inspector, uint32_t *hash, fp_bytes unit) {
    inspector->parameter_set_bytes += (size_t)inspector->nal_length_size + unit.size;
    return fp_note_header(inspector, hash, unit);
}

void fp_nal_keep_sps(fp_inspector *inspector, uint32_t id, fp_sps sps, fp_bytes unit) {
    fp_sps *kept = &inspector->sps[id];
    bool replaces = kept->present;
    sps.present = true;
    sps.hash = kept->hash;
    bool changed = fp_nal_note_set(inspector, &sps.hash, unit);
    *kept = sps;
    if (!changed || !replaces)
        return;
    inspector->restarts |= id == inspector->active_sps;
    /* FFmpeg either drops the picture parameter sets that depend on the old set, or keeps them
     * tied to it. */
    for (size_t i = 0; i < FP_COUNT(inspector->pps); i++)
        if (inspector->pps[i].sps == id)
            inspector->pps[i] = (fp_pps){0};
}

void fp_nal_keep_pps(fp_inspector *inspector, uint32_t id, fp_pps pps, fp_bytes unit) {
    pps.present = inspector->sps[pps.sps].present;
    pps.hash = inspector->pps[id].hash;
    fp_nal_note_set(inspector, &pps.hash, unit);
    inspector->pps[id] = pps;
}

void fp_nal_activate(fp_inspector *inspector, uint8_t sps_id, fp_packet_info *info) {
    bool restarts = inspector->restarts || sps_id != inspector->active_sps;
    info->needs_decode |= restarts && inspector->width && !info->closed;
    /* Switching to another set changes as much as replacing one. */
    inspector->headers_changed += sps_id != inspector->active_sps && inspector->width;
    inspector->restarts = false;
    inspector->active_sps = sps_id;
    fp_note_size(inspector, inspector->sps[sps_id].width, inspector->sps[sps_id].height);
}

static uint32_t read_sei_number(fp_bits *bits) {
    uint32_t total = 0, byte;
    do
        total += byte = fp_bits_read(bits, 8);
    while (byte == 255);
    return total;
}

/* x264's version switches on a decoder's workarounds for its bugs. */
static void read_encoder_version(fp_inspector *inspector, fp_bytes payload) {
    enum { UUID_SIZE = 16, VERSION_SIZE = sizeof "x264 - core 164" };
    fp_bytes text = fp_bytes_after(payload, UUID_SIZE);
    if (text.size >= VERSION_SIZE && !memcmp(text.data, "x264 - core ", strlen("x264 - core ")))
        fp_note_header(inspector, &inspector->hashes[0], (fp_bytes){text.data, VERSION_SIZE});
}

int fp_nal_read_sei(fp_inspector *inspector, fp_bits *bits) {
    enum { USER_DATA = 5, RECOVERY_POINT = 6, ALTERNATIVE_TRANSFER = 147 };
    for (int recovery = -1;;) {
        uint32_t type = read_sei_number(bits);
        uint32_t size = read_sei_number(bits);
        fp_bits payload = *bits;
        if (bits->failed)
            return recovery;
        if (type == RECOVERY_POINT)
            recovery = (int)fp_bits_golomb(&payload, UINT16_MAX);
        else if (type == ALTERNATIVE_TRANSFER)
            inspector->hdr |= fp_transfer_is_hdr(fp_bits_read(&payload, 8));
        else if (type == USER_DATA && inspector->codec == &fp_h264)
            read_encoder_version(inspector, payload.rest);
        if ((size_t)size + 2 >= bits->rest.size) /* the last message, such as x264's long one */
            return recovery;
        while (size--)
            fp_bits_skip(bits, 8);
    }
}

/* The leading pictures of an open keyframe must fill every count between the keyframe and the
 * pictures before it. */
static void check_leading(fp_picture_order *order, int64_t count, fp_packet_info *info) {
    if (order->leading && count < order->key) {
        info->needs_decode |= count <= order->before_key;
        order->missing--;
    } else if (order->leading) {
        int64_t slots = (order->key - order->before_key) / (order->step ? order->step : 1) - 1;
        info->needs_decode |= order->missing + slots != 0;
        order->leading = false;
    }
    if (info->key) {
        info->needs_decode |= count <= order->highest;
        order->leading = true;
        order->key = count;
        order->before_key = order->highest;
        order->missing = 0;
    }
}

static void check_repeat(fp_picture_order *order, int64_t count) {
    enum { REMEMBERED = 64 };
    int64_t rise = FP_MAX(count - order->highest, 0);
    int64_t below = FP_MAX(order->highest - count, 0);
    uint64_t bit = below < REMEMBERED ? UINT64_C(1) << below : 0;
    order->seen = rise < REMEMBERED ? order->seen << rise : 0;
    order->repeats = order->seen & bit;
    order->seen |= bit;
}

void fp_picture_order_note(fp_picture_order *order, uint32_t low_bits, unsigned bit_count,
                           bool anchor, fp_packet_info *info) {
    if (info->closed || !order->started) {
        *order = (fp_picture_order){
            .started = true, .anchor = low_bits, .previous = low_bits, .highest = low_bits};
        check_repeat(order, low_bits);
        fp_reorder_window_add(&order->window, low_bits);
        info->direction = 1;
        return;
    }
    int64_t range = INT64_C(1) << bit_count, ahead = (low_bits - order->anchor) & (range - 1);
    int64_t count = order->anchor + (ahead > range / 2 ? ahead - range : ahead);
    info->direction = count > order->previous ? 1 : -1;
    order->step = fp_greatest_common_divisor(llabs(count - order->previous), order->step);
    check_leading(order, count, info);
    check_repeat(order, count);
    order->depth = fp_reorder_window_add(&order->window, count);
    order->previous = count;
    order->highest = count > order->highest ? count : order->highest;
    order->anchor = anchor ? count : order->anchor;
}
