/* MP4, MOV and related formats: the top-level boxes of a file. */
#include "lib/container/mp4/mp4.h"

fp_bytes fp_box_find(fp_bytes boxes, const char type[4]) {
    uint32_t wanted = fp_tag(type);
    for (fp_box box; fp_box_next(&boxes, &box);)
        if (box.type == wanted)
            return box.body;
    return (fp_bytes){0};
}

bool fp_box_table(fp_bytes body, size_t count_at, size_t entry_size, fp_entries *table) {
    if (body.size < count_at + 4)
        return false;
    *table = (fp_entries){body.data + count_at + 4, fp_be32(body.data + count_at)};
    return (uint64_t)table->count * entry_size <= body.size - count_at - 4;
}

/* The current box of a walk over the top level of a file. Start with a zeroed one. */
typedef struct {
    uint32_t type;
    int64_t start, body, end;
    bool past_moov;
    bool cut; /* the walk ended at media or an index that runs past the end of the file */
} top_box;

static bool next_top_box(fp_reader *reader, top_box *box) {
    enum { LAST_MEDIA = 4 << 10 };
    box->past_moov |= box->type == fp_tag("moov");
    /* Read enough for a short clip's moov box, or for a fragment's moof box and the header after
     * it. */
    size_t ahead = box->past_moov ? 4 << 10 : 16 << 10;
    /* The last packet will be checked too. It often lies just before a moov that follows the media,
     * so one read can take both. A remote source keeps the file's end by itself. */
    bool follows_media = box->type == fp_tag("mdat") && !box->past_moov;
    size_t behind = 0;
    if (follows_media && !fp_source_is_remote(reader->source))
        behind = (size_t)FP_MIN(box->end - box->body, LAST_MEDIA);
    fp_bytes bytes = fp_reader_get(reader, box->end - (int64_t)behind, behind + 16, ahead);
    bytes = fp_bytes_after(bytes, behind);
    uint64_t size, rest = (uint64_t)(reader->source->size - box->end);
    size_t header = fp_box_header(bytes, rest, &size);
    if (!header)
        return false;
    box->type = fp_be32(bytes.data + 4);
    if (size > rest) {
        /* With any other type, these bytes are more likely a trailer than a box. */
        box->cut = box->type == fp_tag("mdat") || box->type == fp_tag("moov") ||
                   box->type == fp_tag("moof");
        return false;
    }
    box->start = box->end;
    box->body = box->start + (int64_t)header;
    box->end = box->start + (int64_t)size;
    return true;
}

enum { LARGEST_INDEX_BOX = 1 << 29 };

static bool detect(fp_bytes head) {
    static const char *const types[] = {"moov", "mdat", "wide", "styp", "free",
                                        "skip", "junk", "pnot", "uuid"};
    uint32_t type = fp_be32(head.data + 4);
    /* A small first byte of the size tells these from text that happens to hold the word. */
    for (size_t i = 0; head.data[0] < '\t' && i < FP_COUNT(types); i++)
        if (type == fp_tag(types[i]))
            return true;
    return type == fp_tag("ftyp");
}

/* If the media comes before the moov box, the head is needed only for the start of one packet. */
static bool has_short_head(fp_bytes head) {
    for (fp_box box; fp_box_next(&head, &box);)
        if (box.type == fp_tag("moov"))
            return false;
    return head.size >= 8 && fp_be32(head.data + 4) == fp_tag("mdat");
}

/* Empty where the box is too large, or cannot be read. */
static fp_bytes read_body(fp_reader *reader, const top_box *box, size_t ahead) {
    size_t size = (size_t)(box->end - box->body);
    if (size > LARGEST_INDEX_BOX)
        return (fp_bytes){0};
    fp_bytes body = fp_reader_get(reader, box->body, size, ahead);
    body.size = body.size < size ? 0 : size;
    return body;
}

static bool read_index_box(fp_reader *reader, const top_box *box, fp_track *track) {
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
    top_box box = {0};
    while (next_top_box(reader, &box)) {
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
    /* FFmpeg may find more fragments after bytes that are not a box. */
    bool ends_with_box = box.type && box.end == reader->source->size;
    if (track.fragmented && !ends_with_box)
        return fp_decline(index, "bytes behind the fragments that are no box");
    return fp_mp4_apply_edits(&track);
}

/* It never returns FP_END_WHOLE: complete boxes do not prove that the samples which they list
 * are there. */
static fp_ending check_ending(fp_reader *reader) {
    enum { LONGEST_TRAILER = 1024 }; /* such as a tag, which is no box */
    top_box box = {0};
    bool has_fragments = false;
    while (next_top_box(reader, &box))
        has_fragments |= box.type == fp_tag("moof");
    if (box.cut)
        return FP_END_CUT;
    /* FFmpeg stops at a box that was overwritten, and says nothing of the fragments after it. */
    bool stops_early = !box.type || reader->source->size - box.end > LONGEST_TRAILER;
    return has_fragments && stops_early ? FP_END_DAMAGED : FP_END_UNKNOWN;
}

static bool is_encrypted(fp_reader *reader) {
    for (top_box box = {0}; next_top_box(reader, &box);)
        if (box.type == fp_tag("moov"))
            return fp_mp4_protects_video(read_body(reader, &box, 0));
    return false;
}

/* A copy of the header without the sample tables, which libav reads slowly -------------------- */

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

/* Appends a box to `out`. `below` holds the types that lead from its children down to the sample
 * description, and of its other children only the headers are kept. With NULL, the whole box is
 * copied. */
static bool copy_box(fp_box box, const char *below, fp_byte_array *out) {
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
        if (!copy_box(child, leads_on ? below + 4 : NULL, out))
            return false;
    }
    write_be32(out->at + start, (uint32_t)(out->count - start));
    write_be32(out->at + start + 4, box.type);
    return true;
}

static bool copy_header(fp_reader *reader, fp_byte_array *header) {
    for (top_box box = {0}; next_top_box(reader, &box);) {
        if (box.type != fp_tag("ftyp") && box.type != fp_tag("moov"))
            continue;
        fp_bytes body = read_body(reader, &box, 0);
        const char *below = box.type == fp_tag("moov") ? "trakmdiaminfstbl" : NULL;
        if (body.size && !copy_box((fp_box){.type = box.type, .body = body}, below, header))
            return false;
        if (box.type == fp_tag("moov"))
            break;
    }
    return true;
}

const fp_container fp_mp4_container = {
    .detect = detect,
    .has_short_head = has_short_head,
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
