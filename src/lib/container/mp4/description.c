/* The sample description: a track's codec, size and colours. */
#include "lib/container/mp4/box.h"
#include "lib/container/mp4/track.h"

enum { VISUAL_ENTRY_SIZE = 78 };

/* There may be a second colr box, with an ICC profile. */
static bool describes_hdr(fp_bytes boxes) {
    enum { TRANSFER_AT = 6 };
    enum { VP9_TRANSFER_AT = 8 };
    for (fp_box box; fp_box_next(&boxes, &box);) {
        if (box.type == fp_tag("vpcC") && box.body.size > VP9_TRANSFER_AT &&
            fp_transfer_is_hdr(box.body.data[VP9_TRANSFER_AT]))
            return true;
        if (box.type != fp_tag("colr") || box.body.size < TRANSFER_AT + 2)
            continue;
        uint32_t kind = fp_be32(box.body.data);
        if (kind == fp_tag("nclx") || kind == fp_tag("nclc"))
            return fp_transfer_is_hdr(fp_be16(box.body.data + TRANSFER_AT));
    }
    return false;
}

/* Takes a descriptor of ISO/IEC 14496-1 off *rest, and returns its body; empty for another tag. */
static fp_bytes take_descriptor(fp_bytes *rest, uint8_t tag) {
    enum { LONGEST_SIZE = 4, GOES_ON = 0x80 };
    if (!rest->size || rest->data[0] != tag)
        return (fp_bytes){0};
    size_t size = 0, at = 1;
    for (bool goes_on = true; goes_on && at <= LONGEST_SIZE && at < rest->size; at++) {
        size = size << 7 | fp_bit_field(rest->data[at], 0, 7);
        goes_on = rest->data[at] & GOES_ON;
    }
    fp_bytes body = fp_bytes_after(*rest, at);
    body.size = FP_MIN(body.size, size);
    *rest = fp_bytes_after(*rest, at + size);
    return body;
}

/* The headers of MPEG-4 part 2 in an esds box; empty where it holds another codec. */
static fp_bytes mpeg4_headers_of(fp_bytes esds) {
    enum {
        STREAM = 3,
        DECODER,
        DECODER_SPECIFIC,
        STREAM_SIZE = 3,
        DECODER_SIZE = 13,
        VISUAL = 0x20
    };
    fp_bytes rest = fp_bytes_after(esds, 4), stream = take_descriptor(&rest, STREAM);
    bool has_optional_fields = stream.size < STREAM_SIZE || fp_bit_field(stream.data[2], 5, 3);
    rest = fp_bytes_after(stream, STREAM_SIZE);
    fp_bytes decoder = take_descriptor(&rest, DECODER);
    if (has_optional_fields || !decoder.size || decoder.data[0] != VISUAL)
        return (fp_bytes){0};
    rest = fp_bytes_after(decoder, DECODER_SIZE);
    return take_descriptor(&rest, DECODER_SPECIFIC);
}

bool fp_mp4_read_description(fp_track *track, fp_bytes stsd) {
    static const struct {
        const char *type, *codec, *configuration;
    } kinds[] = {
        {"avc1", "h264", "avcC"}, {"avc3", "h264", "avcC"}, {"hvc1", "hevc", "hvcC"},
        {"hev1", "hevc", "hvcC"}, {"av01", "av1", "av1C"},  {"s263", "h263", NULL},
        {"jpeg", "mjpeg", NULL},  {"apch", "prores", NULL}, {"apcn", "prores", NULL},
        {"apcs", "prores", NULL}, {"apco", "prores", NULL}, {"ap4h", "prores", NULL},
        {"ap4x", "prores", NULL}, {"vp09", "vp9", "vpcC"},  {"mp4v", "mpeg4", "esds"},
    };
    fp_bytes entries = fp_bytes_after(stsd, 8);
    fp_box entry;
    if (!fp_box_next(&entries, &entry) || entry.body.size < VISUAL_ENTRY_SIZE)
        return fp_track_decline(track, "a broken sample description");
    if (fp_be32(stsd.data + 4) != 1)
        return fp_track_decline(track, "several sample descriptions");
    track->index->width = (int)fp_be16(entry.body.data + 24);
    track->index->height = (int)fp_be16(entry.body.data + 26);
    fp_bytes boxes = fp_bytes_after(entry.body, VISUAL_ENTRY_SIZE);
    track->index->hdr = describes_hdr(boxes);
    for (size_t i = 0; i < FP_COUNT(kinds); i++) {
        if (entry.type != fp_tag(kinds[i].type))
            continue;
        fp_bytes extradata = {0};
        if (kinds[i].configuration)
            extradata = fp_box_find(boxes, kinds[i].configuration);
        if (entry.type == fp_tag("mp4v"))
            extradata = mpeg4_headers_of(extradata);
        if (kinds[i].configuration && !extradata.size)
            return fp_track_decline(track, "no codec configuration");
        fp_index_start_codec(track->index, kinds[i].codec, extradata);
        return true;
    }
    return fp_track_decline(track, "a codec that is not counted by the index");
}
