/* The file's own indexes. FFmpeg walks the chunks or follows an index, by a guess of its own, so a
 * count is sure only where both give the same packets. */
#include "lib/container/avi/riff.h"

typedef struct {
    const fp_index_entries *walked;
    size_t next;
    int64_t time;
    bool agrees;
} comparison;

/* An empty chunk is a dropped frame: it takes a time, and gives no packet. */
static void compare(comparison *c, int64_t body, uint32_t size) {
    int64_t time = c->time++;
    if (!size)
        return;
    const fp_index_entry *entry = c->next < c->walked->count ? &c->walked->at[c->next++] : NULL;
    c->agrees &=
        entry && entry->offset == body && entry->size == size && entry->decode_time == time;
}

/* Writers count its offsets from different places, so the first entry says from where. */
static void compare_old_index(fp_avi *avi, comparison *c) {
    enum { ENTRY_SIZE = 16, OFFSET_AT = 8, SIZE_AT = 12 };
    int64_t base = 0;
    bool has_base = false;
    fp_bytes rest = fp_avi_body(avi, avi->old_index);
    for (; rest.size >= ENTRY_SIZE; rest = fp_bytes_after(rest, ENTRY_SIZE)) {
        int stream = fp_avi_stream_of(fp_be32(rest.data));
        int64_t offset = fp_le32(rest.data + OFFSET_AT);
        if (stream < 0 || stream >= avi->stream_count)
            continue;
        if (!has_base)
            base = avi->first_chunk + FP_CHUNK_HEADER - offset;
        has_base = true;
        if (stream == avi->index->stream)
            compare(c, base + offset, fp_le32(rest.data + SIZE_AT));
    }
}

/* OpenDML's two kinds of index start alike. */
enum { TYPE_AT = 3, COUNT_AT = 4, BASE_AT = 12, ENTRIES_AT = 24, OF_INDEXES = 0, OF_CHUNKS = 1 };

/* How many entries it has; 0 where it is of another kind, or they do not fit. */
static size_t count_entries(fp_bytes table, uint8_t type, size_t entry_size) {
    if (table.size < ENTRIES_AT || table.data[TYPE_AT] != type || table.data[TYPE_AT - 1])
        return 0;
    size_t count = fp_le32(table.data + COUNT_AT);
    bool fits =
        fp_le16(table.data) * 4 == entry_size && count <= (table.size - ENTRIES_AT) / entry_size;
    return fits ? count : 0;
}

/* A place in the file; 0 where it is past the end. */
static int64_t read_place(const fp_avi *avi, const uint8_t *at) {
    uint64_t place = (uint64_t)fp_le32(at + 4) << 32 | fp_le32(at);
    return place < (uint64_t)avi->reader->source->size ? (int64_t)place : 0;
}

static void compare_part(fp_avi *avi, int64_t position, comparison *c) {
    enum { ENTRY_SIZE = 8 };
    fp_chunk chunk;
    fp_bytes table = {0};
    if (position && fp_avi_chunk_at(avi, position, avi->reader->source->size, &chunk))
        table = fp_avi_body(avi, chunk);
    size_t count = count_entries(table, OF_CHUNKS, ENTRY_SIZE);
    c->agrees &= count > 0;
    for (size_t i = 0; i < count; i++) {
        const uint8_t *entry = table.data + ENTRIES_AT + i * ENTRY_SIZE;
        uint32_t size = fp_bit_field(fp_le32(entry + 4), 0, 31); /* the top bit marks no keyframe */
        compare(c, read_place(avi, table.data + BASE_AT) + fp_le32(entry), size);
    }
}

static void compare_super_index(fp_avi *avi, comparison *c) {
    enum { ENTRY_SIZE = 16 };
    for (size_t i = 0; c->agrees; i++) {
        fp_bytes table = fp_avi_body(avi, avi->super_index);
        if (i >= count_entries(table, OF_INDEXES, ENTRY_SIZE))
            return;
        compare_part(avi, read_place(avi, table.data + ENTRIES_AT + i * ENTRY_SIZE), c);
    }
}

bool fp_avi_check_index(fp_avi *avi) {
    comparison c = {.walked = &avi->index->entries, .time = avi->first_time, .agrees = true};
    if (avi->super_index.size)
        compare_super_index(avi, &c);
    else if (avi->old_index.size)
        compare_old_index(avi, &c);
    else
        return true;
    return (c.agrees && c.next == c.walked->count) ||
           fp_decline(avi->index, "an index that disagrees with the chunks");
}
