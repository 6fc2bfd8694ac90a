/* Flash video: a series of tags, each followed by its size. */
#include "lib/container/container.h"

enum { TAG_HEADER = 11, SIZE_FIELD = 4 };

static bool detect(fp_bytes head) {
    return fp_be32(head.data) == fp_tag("FLV\1");
}

/* The size of a tag with its header, from the header's first four bytes. */
static int64_t size_of_tag(const uint8_t *tag) {
    return TAG_HEADER + fp_bit_field(fp_be32(tag), 0, 24);
}

/* A whole file ends with the size of its last tag, which that tag's header repeats. */
static fp_ending check_ending(fp_reader *reader) {
    int64_t end = reader->source->size - SIZE_FIELD;
    fp_bytes bytes = fp_reader_get(reader, end, SIZE_FIELD, 0);
    int64_t size = bytes.size < SIZE_FIELD ? end : fp_be32(bytes.data);
    if (!size)
        return FP_END_UNKNOWN;
    bytes = fp_reader_get(reader, end - size, 4, 0);
    bool repeated = bytes.size >= 4 && size_of_tag(bytes.data) == size;
    return repeated ? FP_END_WHOLE : FP_END_CUT;
}

/* Some writers get the size after every tag wrong. A plausible header of the next tag is then
 * enough. */
static bool starts_with_tag(fp_bytes bytes) {
    enum { AUDIO = 8, VIDEO = 9, SCRIPT = 18 };

    uint32_t type = fp_bit_field(bytes.data[0], 0, 5);
    uint32_t stream = fp_bit_field(fp_be32(bytes.data + 7), 0, 24);
    return !stream && (type == AUDIO || type == VIDEO || type == SCRIPT);
}

static fp_ending check_structure(fp_reader *reader) {
    enum { FIRST_TAG_AT = 5, READ_AHEAD = 64 << 10 };
    int64_t at = fp_be32(fp_reader_head(reader).data + FIRST_TAG_AT);
    bool sizes_were_right = false;
    for (int64_t size = 0;;) {
        fp_bytes bytes = fp_reader_get(reader, at, SIZE_FIELD + TAG_HEADER, READ_AHEAD);
        if (bytes.size < SIZE_FIELD + TAG_HEADER)
            return FP_END_UNKNOWN; /* check_ending judges the end */
        fp_bytes tag = fp_bytes_after(bytes, SIZE_FIELD);
        bool is_right = fp_be32(bytes.data) == size;
        if (!is_right && (sizes_were_right || !starts_with_tag(tag)))
            return FP_END_DAMAGED;
        sizes_were_right = is_right && size;
        size = size_of_tag(tag.data);
        at += SIZE_FIELD + size;
    }
}

const fp_container fp_flv_container = {
    .detect = detect,
    .check_ending = check_ending,
    .check_structure = check_structure,
    .demuxer = "flv",
};
