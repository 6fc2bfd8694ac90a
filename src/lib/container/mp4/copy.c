/* A file's description of its video without the sample tables, which libav takes long to read. */
#include "lib/container/mp4/track.h"

enum { BOX_HEADER = 8 };

static bool is_among(uint32_t type, const char *types) {
    for (; *types; types += 4)
        if (type == fp_tag(types))
            return true;
    return false;
}

static void write_be32(uint8_t *at, uint32_t value) {
    for (unsigned i = 0; i < 4; i++)
        at[i] = (uint8_t)(value >> (24 - 8 * i));
}

/* `below` holds the types that lead from the box's children down to the sample description. */
static bool copy(fp_box box, const char *below, fp_byte_array *out) {
    size_t start = out->count;
    if (!FP_TRY_RESERVE(out, BOX_HEADER + (below ? 0 : box.body.size)))
        return false;
    out->count += BOX_HEADER;
    if (!below) {
        memcpy(out->at + out->count, box.body.data, box.body.size);
        out->count += box.body.size;
    }
    for (fp_box child; below && fp_box_next(&box.body, &child);) {
        bool leads_on = *below && child.type == fp_tag(below);
        if (child.type == fp_tag("trak") && !fp_mp4_holds_video(child.body))
            continue;
        if (!leads_on && !is_among(child.type, "mvhdtkhdmdhdhdlrstsd"))
            continue;
        if (!copy(child, leads_on ? below + 4 : NULL, out))
            return false;
    }
    write_be32(out->at + start, (uint32_t)(out->count - start));
    write_be32(out->at + start + 4, box.type);
    return true;
}

bool fp_mp4_copy_description(fp_box box, fp_byte_array *out) {
    return copy(box, box.type == fp_tag("moov") ? "trakmdiaminfstbl" : NULL, out);
}
