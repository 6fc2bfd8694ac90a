/* MP4, MOV and their kin. */
#include "lib/container/container.h"
#include "lib/container/mp4/box.h"
#include "lib/container/mp4/track.h"

enum { LARGEST_INDEX_BOX = 1 << 29 };

static bool detect(fp_bytes head) {
    static const char *const types[] = {"moov", "mdat", "wide", "styp", "free",
                                        "skip", "junk", "pnot", "uuid"};
    uint32_t type = fp_be32(head.data + 4);
    /* The first byte of a size tells these from text that happens to hold the word. */
    for (size_t i = 0; head.data[0] < '\t' && i < FP_COUNT(types); i++)
        if (type == fp_tag(types[i]))
            return true;
    return type == fp_tag("ftyp");
}

/* Empty where the box is too large, or cannot be read. */
static fp_bytes read_body(fp_reader *reader, const fp_top_box *box, size_t ahead) {
    size_t size = (size_t)(box->end - box->body);
    if (size > LARGEST_INDEX_BOX)
        return (fp_bytes){0};
    fp_bytes body = fp_reader_get(reader, box->body, size, ahead);
    body.size = body.size < size ? 0 : size;
    return body;
}

static bool read_index_box(fp_reader *reader, const fp_top_box *box, fp_track *track) {
    enum { NEXT_HEADERS = 4 << 10 };
    bool is_moov = box->type == fp_tag("moov");
    if (is_moov && box->past_moov)
        return fp_track_decline(track, "several moov boxes");
    if (!is_moov && !track->fragmented)
        return fp_track_decline(track, "a fragment that no moov box announces");
    fp_bytes body = read_body(reader, box, NEXT_HEADERS);
    if ((int64_t)body.size < box->end - box->body)
        return fp_track_decline(track, "an index box that is too large");
    return is_moov ? fp_mp4_read_moov(track, body) : fp_mp4_read_fragment(track, body, box->start);
}

static bool read_index(fp_reader *reader, fp_index *index) {
    fp_track track = {.index = index, .source = reader->source};
    fp_top_box box = {0};
    while (fp_top_box_next(reader, &box)) {
        track.has_segment_index |= box.type == fp_tag("sidx");
        if (box.type == fp_tag("meta") && !box.past_moov)
            return fp_decline(index, "image items, which FFmpeg makes streams of");
        bool holds_index = box.type == fp_tag("moov") || box.type == fp_tag("moof");
        if (holds_index && !read_index_box(reader, &box, &track))
            return false;
    }
    if (box.cut)
        return fp_decline(index, "the file is truncated");
    if (!index->codec)
        return fp_decline(index, "no moov box");
    /* FFmpeg may find more fragments behind bytes that are no box. */
    bool ends_with_box = box.type && box.end == reader->source->size;
    if (track.fragmented && !ends_with_box)
        return fp_decline(index, "bytes behind the fragments that are no box");
    return fp_mp4_apply_edits(&track);
}

/* Whole boxes do not prove that the samples which they list are there. */
static fp_ending check_ending(fp_reader *reader) {
    enum { LONGEST_TRAILER = 1024 }; /* such as a tag, which is no box */
    fp_top_box box = {0};
    bool has_fragments = false;
    while (fp_top_box_next(reader, &box))
        has_fragments |= box.type == fp_tag("moof");
    if (box.cut)
        return FP_END_CUT;
    /* FFmpeg stops at a box that was overwritten, and says nothing of the fragments behind it. */
    bool stops_early = !box.type || reader->source->size - box.end > LONGEST_TRAILER;
    return has_fragments && stops_early ? FP_END_DAMAGED : FP_END_UNKNOWN;
}

static bool is_encrypted(fp_reader *reader) {
    for (fp_top_box box = {0}; fp_top_box_next(reader, &box);)
        if (box.type == fp_tag("moov"))
            return fp_mp4_protects_video(read_body(reader, &box, 0));
    return false;
}

static bool copy_header(fp_reader *reader, fp_byte_array *header) {
    for (fp_top_box box = {0}; fp_top_box_next(reader, &box);) {
        if (box.type != fp_tag("ftyp") && box.type != fp_tag("moov"))
            continue;
        fp_bytes body = read_body(reader, &box, 0);
        if (body.size && !fp_mp4_copy_description((fp_box){box.type, body}, header))
            return false;
        if (box.type == fp_tag("moov"))
            break;
    }
    return true;
}

const fp_container fp_mp4_container = {
    .detect = detect,
    .read_index = read_index,
    .copy_header = copy_header,
    .check_ending = check_ending,
    .is_encrypted = is_encrypted,
    .demuxer = "mov",
    .may_escape_detect = true,
    .describes_streams = true,
    .seeks_exactly = true,
    .has_edits = true,
};
