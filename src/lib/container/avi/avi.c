/* AVI, with OpenDML's extensions. */
#include <ctype.h>

#include "lib/container/avi/riff.h"

static bool detect(fp_bytes head) {
    return fp_be32(head.data) == fp_tag("RIFF") && fp_be32(head.data + 8) == fp_tag("AVI ");
}

/* A large AVI is several RIFF chunks, and a streamed one leaves the size at 0 or all ones. */
static fp_ending check_ending(fp_reader *reader) {
    for (int64_t at = 0;;) {
        fp_bytes chunk = fp_reader_get(reader, at, 8, 0);
        if (chunk.size < 8 || fp_be32(chunk.data) != fp_tag("RIFF"))
            return FP_END_WHOLE;
        int64_t size = fp_le32(chunk.data + 4);
        if (!size || size == UINT32_MAX)
            return FP_END_UNKNOWN;
        at += 8 + size;
        if (at > reader->source->size)
            return FP_END_CUT;
    }
}

static bool is_filler_or_index(uint32_t id) {
    uint32_t first_half = id >> 16, second_half = fp_bit_field(id, 0, 16), ix = 'i' << 8 | 'x';
    return id == fp_tag("JUNK") || first_half == ix ||
           (second_half == ix && fp_avi_stream_of(id) >= 0);
}

static bool read_media_chunk(fp_avi *avi, fp_chunk chunk) {
    enum { COMPRESSED = 'd' << 8 | 'c', UNCOMPRESSED = 'd' << 8 | 'b', SOUND = 'w' << 8 | 'b' };
    fp_index *index = avi->index;
    int stream = fp_avi_stream_of(chunk.id);
    uint32_t kind = fp_bit_field(chunk.id, 0, 16);
    bool is_video = stream == index->stream && (kind == COMPRESSED || kind == UNCOMPRESSED);
    bool is_sound =
        stream >= 0 && stream < avi->stream_count && stream != index->stream && kind == SOUND;
    if (!is_video && !is_sound)
        return is_filler_or_index(chunk.id) ||
               fp_decline(index, "an unknown chunk among the media");
    if (!avi->first_chunk)
        avi->first_chunk = chunk.body - FP_CHUNK_HEADER;
    if (is_sound)
        return true;
    int64_t time = avi->next_time++;
    return !chunk.size || fp_index_add(index, avi->reader->source, chunk.body, chunk.size, time);
}

/* A rec list only groups chunks, so the walk goes on inside it. */
static bool read_media(fp_avi *avi, fp_chunk list) {
    int64_t end = list.body + list.size;
    fp_chunk chunk;
    for (int64_t at = list.body; at < end;) {
        if (!fp_avi_chunk_at(avi, at, end, &chunk))
            return false;
        bool is_group = chunk.id == fp_tag("LIST") && chunk.list_type == fp_tag("rec ");
        if (!is_group && !read_media_chunk(avi, chunk))
            return false;
        at = is_group ? chunk.body : chunk.end;
    }
    return true;
}

static bool read_top_chunk(fp_avi *avi, fp_chunk chunk) {
    enum { LARGEST_SKIPPED = 1000000 }; /* FFmpeg takes a larger one for the start of the media */
    bool has_streams = avi->stream_count;
    if (chunk.list_type == fp_tag("hdrl") && !has_streams)
        return fp_avi_read_streams(avi, chunk);
    if (chunk.list_type == fp_tag("movi") && has_streams)
        return read_media(avi, chunk);
    if (chunk.id == fp_tag("idx1") && avi->first_chunk && !avi->old_index.size) {
        avi->old_index = chunk;
        return true;
    }
    /* Behind the media, FFmpeg searches any chunk but JUNK for more of them. */
    bool is_skipped = chunk.id == fp_tag("JUNK") || !avi->first_chunk;
    bool is_header = chunk.list_type == fp_tag("hdrl") || chunk.list_type == fp_tag("strl");
    return (is_skipped && !is_header && chunk.size <= LARGEST_SKIPPED) ||
           fp_decline(avi->index, "an unknown chunk beside the media");
}

static bool read_part(fp_avi *avi, fp_chunk riff) {
    int64_t end = riff.body + riff.size;
    for (fp_chunk chunk = {.end = riff.body}; chunk.end < end;)
        if (!fp_avi_chunk_at(avi, chunk.end, end, &chunk) || !read_top_chunk(avi, chunk))
            return false;
    return true;
}

/* Writers pad a file to a whole sector, with whatever was in their buffer. FFmpeg searches that for
 * chunks of media, whose names start with two digits. */
static bool is_padding(fp_reader *reader, int64_t position) {
    enum { LONGEST_PADDING = 64 << 10 };
    int64_t size = reader->source->size - position;
    if (size > LONGEST_PADDING)
        return false;
    fp_bytes rest = fp_reader_get(reader, position, (size_t)size, 0);
    for (size_t i = 1; i < rest.size; i++)
        if (isdigit(rest.data[i - 1]) && isdigit(rest.data[i]))
            return false;
    return true;
}

/* An index cannot show that a chunk was overwritten, so this walks every one. */
static bool read_index(fp_reader *reader, fp_index *index) {
    fp_avi avi = {.reader = reader, .index = index};
    int64_t end = reader->source->size;
    if (fp_le32(fp_reader_head(reader).data + 4) > end - FP_CHUNK_HEADER)
        return fp_decline(index, "the file is truncated");
    for (fp_chunk riff = {0}; riff.end < end;) {
        if (riff.end && is_padding(reader, riff.end))
            break;
        uint32_t type = riff.end ? fp_tag("AVIX") : fp_tag("AVI ");
        if (!fp_avi_chunk_at(&avi, riff.end, end, &riff))
            return false;
        if (riff.id != fp_tag("RIFF") || riff.list_type != type)
            return fp_decline(index, "bytes behind the last RIFF chunk");
        if (!read_part(&avi, riff))
            return false;
    }
    if (!index->entries.count)
        return fp_decline(index, "no video packets");
    return fp_avi_check_index(&avi);
}

const fp_container fp_avi_container = {
    .detect = detect,
    .read_index = read_index,
    .check_ending = check_ending,
    .demuxer = "avi",
    .describes_streams = true,
    .lists_packets = true,
    .has_decode_times_only = true,
};
