#include "media/codec/nal.h"

#include <stdlib.h>

static void walk_start_codes(fp_inspector *inspector, fp_bytes bytes, fp_nal_reader *read,
                             fp_picture *picture) {
    for (fp_bytes unit = fp_after_start_code(bytes), next; unit.size; unit = next) {
        next = fp_after_start_code(unit);
        if (next.size)
            unit.size -= next.size + 3;
        if (unit.size)
            read(inspector, unit, picture);
    }
}

void fp_nal_walk(fp_inspector *inspector, const fp_packet *packet, fp_nal_reader *read,
                 fp_picture *picture) {
    size_t prefix = (size_t)inspector->nal_length_size, present = packet->bytes.size;
    if (!prefix) {
        walk_start_codes(inspector, packet->bytes, read, picture);
        return;
    }
    for (size_t at = 0; at + prefix < present;) {
        size_t size = 0;
        for (size_t i = 0; i < prefix; i++)
            size = size << 8 | packet->bytes.data[at++];
        if (!size || size > packet->full_size - at) {
            picture->odd = true;
            return;
        }
        read(inspector,
             (fp_bytes){packet->bytes.data + at, size < present - at ? size : present - at},
             picture);
        at += size;
        /* A decoder takes what is left for one more length, and refuses the packet. */
        picture->odd |= packet->full_size - at == 4;
    }
}

bool fp_nal_configure_raw(fp_inspector *inspector, fp_bytes extradata, fp_nal_reader *read) {
    if (extradata.size > 2 && (extradata.data[0] || extradata.data[1] || extradata.data[2] > 1))
        return false;
    walk_start_codes(inspector, extradata, read, &(fp_picture){0});
    return true;
}

fp_bytes fp_nal_read_array(fp_inspector *inspector, fp_bytes bytes, unsigned count,
                           fp_nal_reader *read) {
    for (; count && bytes.size > 2; count--) {
        size_t size = fp_be16(bytes.data);
        if (size && size <= bytes.size - 2)
            read(inspector, (fp_bytes){bytes.data + 2, size}, &(fp_picture){0});
        bytes = fp_bytes_after(bytes, size + 2);
    }
    return bytes;
}

void fp_nal_read_size(fp_inspector *inspector, fp_bits *bits, int width, int height,
                      unsigned chroma_format, int field_scale) {
    int crop[4] = {0};
    for (int side = fp_bits_read(bits, 1) ? 0 : 4; side < 4; side++)
        crop[side] = (int)fp_bits_golomb(bits, FP_MAX_CODED_SIDE);
    width -= (crop[0] + crop[1]) * (chroma_format == 1 || chroma_format == 2 ? 2 : 1);
    height -= (crop[2] + crop[3]) * (chroma_format == 1 ? 2 : 1) * field_scale;
    bits->failed |= width <= 0 || height <= 0;
    /* The size is the first picture's: a set in its packet overrides the container's. */
    if (!bits->failed && !inspector->order.started) {
        inspector->width = width;
        inspector->height = height;
    }
}

static int64_t common_divisor(int64_t a, int64_t b) {
    return b ? common_divisor(b, a % b) : a;
}

/* The pictures that lead an open keyframe must fill the counts between it and what came before. */
static void check_leading(fp_order *order, int64_t count, fp_picture *picture) {
    if (order->leading && count < order->key) {
        picture->odd |= count <= order->before_key;
        order->missing--;
    } else if (order->leading) {
        int64_t slots = (order->key - order->before_key) / (order->step ? order->step : 1) - 1;
        picture->odd |= order->missing + slots != 0;
        order->leading = false;
    }
    if (picture->key) {
        picture->odd |= count <= order->highest;
        order->leading = true;
        order->key = count;
        order->before_key = order->highest;
        order->missing = 0;
    }
}

void fp_order_note(fp_order *order, uint32_t low_bits, unsigned bit_count, bool anchor,
                   fp_picture *picture) {
    if (picture->closed || !order->started) {
        *order = (fp_order){
            .started = true, .anchor = low_bits, .previous = low_bits, .highest = low_bits};
        picture->direction = 1;
        return;
    }
    int64_t range = INT64_C(1) << bit_count, ahead = (low_bits - order->anchor) & (range - 1);
    int64_t count = order->anchor + (ahead > range / 2 ? ahead - range : ahead);
    picture->direction = count > order->previous ? 1 : -1;
    order->step = common_divisor(llabs(count - order->previous), order->step);
    check_leading(order, count, picture);
    order->previous = count;
    order->highest = count > order->highest ? count : order->highest;
    order->anchor = anchor ? count : order->anchor;
}
