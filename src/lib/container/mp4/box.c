#include "lib/container/mp4/box.h"

/* Returns the header's length, or 0 where there is no sound one. A box of size 0 takes the rest. */
static size_t read_header(fp_bytes bytes, uint64_t rest, uint64_t *size) {
    if (bytes.size < 8)
        return 0;
    *size = fp_be32(bytes.data);
    size_t length = *size == 1 ? 16 : 8;
    if (bytes.size < length)
        return 0;
    *size = *size == 1 ? fp_be64(bytes.data + 8) : *size ? *size : rest;
    return *size >= length ? length : 0;
}

bool fp_box_next(fp_bytes *rest, fp_box *box) {
    uint64_t size;
    size_t header = read_header(*rest, rest->size, &size);
    if (!header || size > rest->size)
        return false;
    *box = (fp_box){fp_be32(rest->data + 4), {rest->data + header, (size_t)size - header}};
    *rest = fp_bytes_after(*rest, (size_t)size);
    return true;
}

fp_bytes fp_box_find(fp_bytes boxes, const char type[4]) {
    for (fp_box box; fp_box_next(&boxes, &box);)
        if (box.type == fp_tag(type))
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
    /* Enough to hold a short clip's moov, or else a fragment's moof and the header after it. */
    box->past_moov |= box->type == fp_tag("moov");
    fp_bytes bytes = fp_reader_get(reader, box->end, 16, box->past_moov ? 4 << 10 : 16 << 10);
    uint64_t size, rest = (uint64_t)(reader->source->size - box->end);
    size_t header = read_header(bytes, rest, &size);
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
