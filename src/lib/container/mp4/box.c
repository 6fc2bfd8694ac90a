#include "lib/container/mp4/box.h"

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

bool fp_top_box_next(fp_reader *reader, fp_top_box *box) {
    enum { LAST_MEDIA = 4 << 10 };
    box->past_moov |= box->type == fp_tag("moov");
    /* Enough to hold a short clip's moov, or else a fragment's moof and the header after it. */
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
        /* Any other type is more likely a trailer that is no box at all. */
        box->cut = box->type == fp_tag("mdat") || box->type == fp_tag("moov") ||
                   box->type == fp_tag("moof");
        return false;
    }
    box->start = box->end;
    box->body = box->start + (int64_t)header;
    box->end = box->start + (int64_t)size;
    return true;
}
