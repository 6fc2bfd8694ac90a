/* The moov box: finds the video track, and reads its headers. */

#include "lib/container/mp4/mp4.h"
#include "lib/util/number.h"

/* The sample description: a track's codec, size and colours ----------------------------------- */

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

static bool read_description(fp_track *track, fp_bytes stsd) {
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

/* The tracks ---------------------------------------------------------------------------------- */

/* Finds a field of `size` bytes in a header, or returns NULL. `offset` is its place in version
 * 0. In version 1, each of the `times` time fields before it is four bytes longer. */
static const uint8_t *field_at(fp_bytes header, size_t offset, size_t times, size_t size) {
    if (!header.size || header.data[0] > 1)
        return NULL;
    offset += header.data[0] * times * 4;
    return offset + size <= header.size ? header.data + offset : NULL;
}

static bool is_whole(fp_bytes boxes) {
    for (fp_box box; fp_box_next(&boxes, &box);)
        continue;
    return boxes.size < 8;
}

/* Accepts one edit at normal speed, perhaps after an empty edit that delays it. */
static bool read_edits(fp_track *track, fp_bytes elst, uint32_t movie_timescale) {
    enum { NORMAL_SPEED = 0x10000 };
    if (!elst.data)
        return true;
    bool wide = elst.size && elst.data[0];
    size_t entry_size = wide ? 20 : 12;
    fp_entries edits;
    if (!fp_box_table(elst, 4, entry_size, &edits) || elst.size != 8 + edits.count * entry_size)
        return fp_track_decline(track, "a broken edit list");
    if (edits.count > 2)
        return fp_track_decline(track, "several edits");
    for (size_t i = 0; i < edits.count; i++) {
        const uint8_t *at = edits.at + i * entry_size;
        fp_uint128 duration = wide ? fp_be64(at) : fp_be32(at);
        int64_t start = wide ? (int64_t)fp_be64(at + 8) : (int32_t)fp_be32(at + 4);
        duration = (duration * track->timescale + movie_timescale / 2) / movie_timescale;
        bool last = i + 1 == edits.count;
        if (!last && start != -1)
            return fp_track_decline(track, "several edits");
        if (duration > FP_MAX_INDEX_TIME || start > FP_MAX_INDEX_TIME || (last && start < 0))
            return fp_track_decline(track, "an edit that is empty or out of range");
        if (last && fp_be32(at + entry_size - 4) != NORMAL_SPEED)
            return fp_track_decline(track, "an edit at another speed");
        if (last)
            track->edit_duration = (int64_t)duration;
        else
            track->edit_delay = (int64_t)duration;
        track->edit_start = start;
        track->has_edit = true;
    }
    return true;
}

static bool is_self_contained(fp_bytes minf) {
    enum { IN_THIS_FILE = 1 };
    fp_bytes entries = fp_bytes_after(fp_box_find(fp_box_find(minf, "dinf"), "dref"), 8);
    for (fp_box entry; fp_box_next(&entries, &entry);)
        if (entry.body.size > 4 && !(entry.body.data[3] & IN_THIS_FILE))
            return false;
    return true;
}

static bool read_video_trak(fp_track *track, fp_bytes trak, uint32_t movie_timescale) {
    fp_bytes tkhd = fp_box_find(trak, "tkhd"), mdia = fp_box_find(trak, "mdia");
    fp_bytes minf = fp_box_find(mdia, "minf"), stbl = fp_box_find(minf, "stbl");
    const uint8_t *id = field_at(tkhd, 12, 2, 4), *matrix = field_at(tkhd, 40, 3, 36);
    const uint8_t *timescale = field_at(fp_box_find(mdia, "mdhd"), 12, 2, 4);
    if (!id || !matrix || !timescale || !is_whole(trak) || !is_whole(stbl))
        return fp_track_decline(track, "a broken track header");
    if (!is_self_contained(minf))
        return fp_track_decline(track, "media in another file");
    track->id = fp_be32(id);
    track->timescale = fp_be32(timescale);
    for (size_t i = 0; i < FP_COUNT(track->index->matrix); i++)
        track->index->matrix[i] = (int32_t)fp_be32(matrix + 4 * i);
    if (!track->timescale || track->timescale > INT32_MAX)
        return fp_track_decline(track, "a timescale out of range");
    if (!read_description(track, fp_box_find(stbl, "stsd")))
        return false;
    if (!read_edits(track, fp_box_find(fp_box_find(trak, "edts"), "elst"), movie_timescale))
        return false;
    return fp_mp4_read_tables(track, stbl);
}

static uint32_t handler_of(fp_bytes trak) {
    fp_bytes hdlr = fp_box_find(fp_box_find(trak, "mdia"), "hdlr");
    return hdlr.size >= 12 ? fp_be32(hdlr.data + 8) : 0;
}

bool fp_mp4_holds_video(fp_bytes trak) {
    return handler_of(trak) == fp_tag("vide");
}

bool fp_mp4_protects_video(fp_bytes moov) {
    for (fp_box trak, entry; fp_box_next(&moov, &trak);) {
        if (trak.type != fp_tag("trak"))
            continue;
        fp_bytes minf = fp_box_find(fp_box_find(trak.body, "mdia"), "minf");
        fp_bytes entries = fp_bytes_after(fp_box_find(fp_box_find(minf, "stbl"), "stsd"), 8);
        while (fp_box_next(&entries, &entry))
            if (entry.type == fp_tag("encv") || entry.type == fp_tag("drmi"))
                return true;
    }
    return false;
}

/* FFmpeg treats a track of any other kind as video, if its codec is a video codec. */
static bool holds_no_pictures(uint32_t handler) {
    static const char *const kinds[] = {"soun", "meta", "text", "sbtl", "subt", "subp", "clcp",
                                        "tmcd", "hint", "data", "odsm", "sdsm", "camm"};
    for (size_t i = 0; i < FP_COUNT(kinds); i++)
        if (handler == fp_tag(kinds[i]))
            return true;
    return false;
}

/* FFmpeg treats a track of chapter images as cover art. */
static bool is_chapter_track(fp_bytes moov, uint32_t id) {
    for (fp_box box; fp_box_next(&moov, &box);) {
        fp_bytes ids = box.type == fp_tag("trak")
                           ? fp_box_find(fp_box_find(box.body, "tref"), "chap")
                           : (fp_bytes){0};
        for (; ids.size >= 4; ids = fp_bytes_after(ids, 4))
            if (fp_be32(ids.data) == id)
                return true;
    }
    return false;
}

static bool read_fragment_defaults(fp_track *track, fp_bytes mvex) {
    track->fragmented = mvex.data;
    for (fp_box box; fp_box_next(&mvex, &box);) {
        const uint8_t *at = box.body.data;
        if (box.type == fp_tag("trex") && box.body.size >= 24 && fp_be32(at + 4) == track->id) {
            track->defaults = (fp_sample_defaults){
                .duration = fp_be32(at + 12), .size = fp_be32(at + 16), .flags = fp_be32(at + 20)};
            return fp_be32(at + 8) == 1 || fp_track_decline(track, "several sample descriptions");
        }
    }
    return !track->fragmented || fp_track_decline(track, "no defaults for the fragments");
}

/* Returns the movie's timescale, or 0 where its header is unusual. */
static uint32_t read_movie_header(fp_bytes mvhd) {
    static const uint8_t identity[36] = {[1] = 1, [17] = 1, [32] = 0x40};
    const uint8_t *timescale = field_at(mvhd, 12, 2, 4), *matrix = field_at(mvhd, 36, 3, 36);
    if (!timescale || !matrix || memcmp(matrix, identity, sizeof identity) != 0 ||
        fp_be32(timescale) > INT32_MAX)
        return 0;
    return fp_be32(timescale);
}

static bool read_trak(fp_track *track, fp_bytes trak, uint32_t movie_timescale) {
    bool has_video = track->index->codec;
    uint32_t handler = handler_of(trak);
    if (holds_no_pictures(handler)) {
        track->index->stream += !has_video;
        return true;
    }
    if (handler != fp_tag("vide"))
        return fp_track_decline(track, "a track of an unknown kind");
    if (has_video)
        return fp_track_decline(track, "several video tracks");
    if (!movie_timescale)
        return fp_track_decline(track, "an unusual movie header");
    return read_video_trak(track, trak, movie_timescale);
}

bool fp_mp4_read_moov(fp_track *track, fp_bytes moov) {
    uint32_t movie_timescale = 0;
    bool has_references = false;
    fp_bytes rest = moov;
    for (fp_box box; fp_box_next(&rest, &box);) {
        if (box.type == fp_tag("mvhd")) {
            movie_timescale = read_movie_header(box.body);
        } else if (box.type == fp_tag("trak")) {
            has_references |= fp_box_find(box.body, "tref").data != NULL;
            if (!read_trak(track, box.body, movie_timescale))
                return false;
        } else if (!track->index->codec && memmem(box.body.data, box.body.size, "covr", 4)) {
            return fp_track_decline(track, "cover art, which takes a stream number");
        }
    }
    if (rest.size >= 8)
        return fp_track_decline(track, "a broken moov box");
    if (!track->index->codec)
        return fp_track_decline(track, "no video track");
    if (has_references && is_chapter_track(moov, track->id))
        return fp_track_decline(track, "a track of chapter images");
    return read_fragment_defaults(track, fp_box_find(moov, "mvex"));
}
