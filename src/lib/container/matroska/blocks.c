/* A cluster's blocks. Only their headers are read here. */
#include "lib/container/matroska/matroska.h"

enum { TIMESTAMP = 0xe7, POSITION = 0xa7, PREVIOUS_SIZE = 0xab, SIMPLE_BLOCK = 0xa3 };
enum { BLOCK = 0xa1, DURATION = 0x9b, REFERENCE = 0xfb, ADDITIONS = 0x75a1, PADDING = 0x75a2 };
enum { NO_LACING, XIPH_LACING, FIXED_LACING, EBML_LACING, MOST_LACES = 256 };

static const char broken[] = "a broken block";

typedef struct {
    int64_t start, end; /* the range of its bytes that are not read yet */
    int64_t time;       /* the cluster's time, until the block's own is read */
    uint64_t duration;  /* 0 where it states none */
} block;

static bool take_xiph_size(fp_bytes *rest, int64_t *size) {
    for (*size = 0; rest->size;) {
        uint8_t byte = rest->data[0];
        *rest = fp_bytes_after(*rest, 1);
        *size += byte;
        if (byte != UINT8_MAX)
            return true;
    }
    return false;
}

/* In EBML lacing, each size after the first is a signed difference from the size `before`. */
static bool take_ebml_size(fp_bytes *rest, int64_t before, int64_t *size) {
    size_t size_before = rest->size;
    uint64_t number;
    if (!fp_ebml_take_number(rest, &number))
        return false;
    int64_t middle = (INT64_C(1) << (7 * (size_before - rest->size) - 1)) - 1;
    *size = before < 0 ? (int64_t)number : before + (int64_t)number - middle;
    return true;
}

/* Reads the sizes of a laced block's frames. Returns how many there are, or 0 if they do not fit
 * the block. */
static int read_laces(fp_segment *segment, block *b, uint32_t lacing, int64_t sizes[MOST_LACES]) {
    size_t size = (size_t)(b->end - b->start);
    size_t longest_table = FP_MIN(size, MOST_LACES * 8 + size / UINT8_MAX);
    fp_bytes table = fp_reader_scan(segment->reader, b->start, longest_table);
    if (!size || table.size < longest_table)
        return 0;
    int count = table.data[0] + 1;
    fp_bytes rest = {table.data + 1, longest_table - 1};
    int64_t total = 0;
    for (int i = 0; i < count - 1; i++) {
        sizes[i] = (int64_t)(size - 1) / count;
        if (lacing == XIPH_LACING && !take_xiph_size(&rest, &sizes[i]))
            return 0;
        if (lacing == EBML_LACING && !take_ebml_size(&rest, i ? sizes[i - 1] : -1, &sizes[i]))
            return 0;
        if (sizes[i] < 0 || sizes[i] > (int64_t)size)
            return 0;
        total += sizes[i];
    }
    b->start += (int64_t)(longest_table - rest.size);
    sizes[count - 1] = b->end - b->start - total;
    bool is_uneven = lacing == FIXED_LACING && sizes[count - 1] != sizes[0];
    return sizes[count - 1] < 0 || is_uneven ? 0 : count;
}

/* The frames share the block's duration. */
static bool add_laced_frames(fp_segment *segment, block b, uint32_t lacing) {
    int64_t sizes[MOST_LACES];
    int count = read_laces(segment, &b, lacing, sizes);
    if (!b.duration)
        b.duration = segment->frame_nanoseconds * (uint64_t)count / segment->tick_nanoseconds;
    if (!count || b.duration < (uint64_t)count || b.duration > INT32_MAX)
        return fp_decline(segment->index, broken);
    for (int i = 0; i < count; b.start += sizes[i++]) {
        int64_t time = b.time + (int64_t)b.duration * i / count;
        if (!fp_index_add(segment->index, segment->reader->source, b.start, sizes[i], time))
            return false;
    }
    return true;
}

static bool is_known_track(const fp_segment *segment, uint64_t number) {
    for (size_t i = 0; i < segment->track_count; i++)
        if (segment->tracks[i] == number)
            return true;
    return false;
}

static bool read_block(fp_segment *segment, block *b) {
    enum { TIME_AND_FLAGS = 3, LONGEST_HEADER = 8 + TIME_AND_FLAGS };
    fp_bytes header = fp_reader_scan(segment->reader, b->start, LONGEST_HEADER);
    header.size = FP_MIN(header.size, (size_t)(b->end - b->start));
    fp_bytes rest = header;
    uint64_t track;
    if (!fp_ebml_take_number(&rest, &track) || rest.size < TIME_AND_FLAGS)
        return fp_decline(segment->index, broken);
    if (track != segment->video_track)
        return is_known_track(segment, track) || fp_decline(segment->index, "a block of no track");
    if (b->time < 0)
        return fp_decline(segment->index, "a block before its cluster's time");

    b->time += (int16_t)fp_be16(rest.data);
    b->start += (int64_t)(header.size - rest.size) + TIME_AND_FLAGS;
    uint32_t lacing = fp_bit_field(rest.data[2], 1, 2);
    if (lacing != NO_LACING)
        return add_laced_frames(segment, *b, lacing);
    return fp_index_add(segment->index, segment->reader->source, b->start, b->end - b->start,
                        b->time);
}

static uint64_t read_unsigned(fp_segment *segment, fp_element element) {
    size_t size = (size_t)FP_MIN(element.size, 9);
    fp_bytes bytes = fp_reader_scan(segment->reader, element.body, size);
    return bytes.size < size ? UINT64_MAX : fp_ebml_unsigned((fp_bytes){bytes.data, size});
}

static bool read_group(fp_segment *segment, fp_element group, int64_t time) {
    block b = {.time = time};
    fp_element child;
    int64_t end = group.body + group.size;
    for (int64_t at = group.body; at < end; at = child.body + child.size) {
        if (!fp_matroska_element_at(segment, at, end, &child))
            return false;
        if (child.id == BLOCK && !b.start) {
            b.start = child.body;
            b.end = child.body + child.size;
        } else if (child.id == DURATION) {
            b.duration = read_unsigned(segment, child);
        } else if (child.id != REFERENCE && child.id != ADDITIONS && child.id != PADDING &&
                   child.id != FP_EBML_VOID && child.id != FP_EBML_CRC) {
            return fp_decline(segment->index, "an unknown element in a block group");
        }
    }
    return read_block(segment, &b);
}

static bool read_child(fp_segment *segment, fp_element child, int64_t *time) {
    if (child.id == SIMPLE_BLOCK)
        return read_block(
            segment, &(block){.start = child.body, .end = child.body + child.size, .time = *time});
    if (child.id == FP_BLOCK_GROUP)
        return read_group(segment, child, *time);
    if (child.id == TIMESTAMP) {
        /* FFmpeg converts it to a double, which is exact only up to 2^53. */
        uint64_t stated = read_unsigned(segment, child);
        *time = (int64_t)stated;
        return stated < UINT64_C(1) << 53 ||
               fp_decline(segment->index, "a packet's time out of range");
    }
    if (child.id == FP_EBML_VOID || child.id == FP_EBML_CRC || child.id == POSITION ||
        child.id == PREVIOUS_SIZE)
        return true;
    return fp_decline(segment->index, "an unknown element in a cluster");
}

bool fp_matroska_read_cluster(fp_segment *segment, fp_element cluster, int64_t *end) {
    enum { FIRST_TOP_ID = 0x10000000 }; /* only top-level IDs have four bytes */
    bool is_unbounded = cluster.size == FP_UNKNOWN_SIZE;
    int64_t time = -1;
    fp_element child;
    *end = is_unbounded ? segment->end : cluster.body + cluster.size;
    for (int64_t at = cluster.body; at < *end; at = child.body + child.size) {
        if (!fp_matroska_element_at(segment, at, *end, &child))
            return false;
        if (is_unbounded && child.id >= FIRST_TOP_ID) {
            *end = at;
            return true;
        }
        if (!read_child(segment, child, &time))
            return false;
    }
    return true;
}
