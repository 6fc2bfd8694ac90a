/* AVI, with OpenDML's extensions. The reader walks every chunk, and then compares what it has
 * found with the file's own index. A function that returns false has declined the file. */
#include <ctype.h>
#include <libavutil/rational.h>

#include "lib/container/container.h"

enum { CHUNK_HEADER = 8 };

typedef struct {
    uint32_t id;
    uint32_t list_type; /* of a LIST or RIFF chunk; `body` then starts after this type */
    int64_t body, size;
    int64_t end; /* with the padding to an even size */
} riff_chunk;

typedef struct {
    fp_reader *reader;
    fp_index *index;
    int stream_count;
    int64_t next_time; /* of the video's next chunk */
    int64_t first_time;
    int64_t first_chunk;    /* the position of the first media chunk; 0 until it is met */
    riff_chunk super_index; /* OpenDML's index of the video; its size is 0 if there is none */
    riff_chunk idx1;        /* the original kind of index */
} avi_file;

/* The stream of a chunk such as 00dc, or -1. */
static int stream_of(uint32_t id) {
    uint32_t tens = (id >> 24) - '0', ones = fp_bit_field(id, 16, 8) - '0';
    return tens < 10 && ones < 10 ? (int)(tens * 10 + ones) : -1;
}

/* Reads the header of the chunk at `position`, whose body must end by `end`. */
static bool read_chunk_header(avi_file *avi, int64_t position, int64_t end, riff_chunk *chunk) {
    enum { LIST_TYPE = 4 };
    fp_bytes bytes = fp_reader_scan(avi->reader, position, CHUNK_HEADER + LIST_TYPE);
    if (bytes.size < CHUNK_HEADER)
        return fp_decline(avi->index, "a chunk that does not fit its place");
    int64_t body = position + CHUNK_HEADER, size = fp_le32(bytes.data + 4);
    *chunk = (riff_chunk){
        .id = fp_be32(bytes.data), .body = body, .size = size, .end = body + size + size % 2};
    bool is_list = chunk->id == fp_tag("LIST") || chunk->id == fp_tag("RIFF");
    bool lacks_type = size < LIST_TYPE || bytes.size < CHUNK_HEADER + LIST_TYPE;
    if (size > end - body || (is_list && lacks_type))
        return fp_decline(avi->index, "a chunk that does not fit its place");
    if (is_list) {
        chunk->list_type = fp_be32(bytes.data + CHUNK_HEADER);
        chunk->body += LIST_TYPE;
        chunk->size -= LIST_TYPE;
    }
    return true;
}

/* A chunk's whole body, valid until the next read; empty if it cannot be read. */
static fp_bytes read_body(avi_file *avi, riff_chunk chunk) {
    enum { LARGEST_BODY = 1 << 29 };
    size_t size = (size_t)chunk.size;
    if (size > LARGEST_BODY)
        return (fp_bytes){0};
    fp_bytes body = fp_reader_get(avi->reader, chunk.body, size, 0);
    body.size = body.size < size ? 0 : size;
    return body;
}

/* The streams' headers, read as FFmpeg's demuxer reads them ----------------------------------- */

static const char broken[] = "a broken stream header";

/* Other tags of these codecs switch on workarounds in the decoder, so they are left to libav. */
static const char *codec_of(fp_text tag) {
    if (fp_text_find_word("xvid|divx|dx50|fmp4|mp4v", '|', tag) >= 0)
        return "mpeg4";
    return fp_text_is(tag, "MJPG") ? "mjpeg" : NULL;
}

static bool read_timing(avi_file *avi, fp_bytes strh) {
    enum { SCALE_AT = 20, RATE_AT = 24, START_AT = 28, LATEST_START_SECONDS = 3600 };
    int64_t scale = fp_le32(strh.data + SCALE_AT), rate = fp_le32(strh.data + RATE_AT);
    int64_t start = fp_le32(strh.data + START_AT);
    if (!scale || !rate || scale > INT32_MAX || rate > INT32_MAX ||
        start > LATEST_START_SECONDS * rate / scale)
        return fp_decline(avi->index, "a rate or start out of range");
    AVRational tick;
    av_reduce(&tick.num, &tick.den, scale, rate, INT32_MAX);
    avi->index->tick = (fp_ratio){tick.num, tick.den};
    avi->index->rate = (fp_ratio){tick.den, tick.num};
    avi->first_time = avi->next_time = start;
    return true;
}

/* A strf chunk holds a BITMAPINFOHEADER, and then the codec's extradata. */
static bool read_format(fp_index *index, fp_bytes strf) {
    enum { WIDTH_AT = 4, HEIGHT_AT = 8, TAG_AT = 16, HEADER_SIZE = 40 };
    if (strf.size < HEADER_SIZE)
        return fp_decline(index, broken);
    const char *codec = codec_of((fp_text){(const char *)strf.data + TAG_AT, 4});
    if (!codec)
        return fp_decline(index, "a codec that is not counted by the index");
    index->width = (int32_t)fp_le32(strf.data + WIDTH_AT);
    index->height = (int32_t)fp_le32(strf.data + HEIGHT_AT);
    fp_index_start_codec(index, codec, fp_bytes_after(strf, HEADER_SIZE));
    return true;
}

static bool read_video_chunk(avi_file *avi, riff_chunk chunk) {
    if (chunk.id == fp_tag("indx"))
        avi->super_index = chunk;
    /* FFmpeg takes a strd chunk for extradata, and looks for an orientation in it. */
    bool repeats = chunk.id == fp_tag("strh") || (chunk.id == fp_tag("strf") && avi->index->codec);
    if (repeats || chunk.id == fp_tag("strd"))
        return fp_decline(avi->index, "an unusual stream header");
    return chunk.id != fp_tag("strf") || read_format(avi->index, read_body(avi, chunk));
}

static bool read_stream(avi_file *avi, riff_chunk list) {
    enum { HEADER_SIZE = 48, MOST_STREAMS = 10 };
    fp_index *index = avi->index;
    riff_chunk chunk;
    int64_t end = list.body + list.size;
    if (!read_chunk_header(avi, list.body, end, &chunk))
        return false;
    fp_bytes strh = read_body(avi, chunk);
    if (chunk.id != fp_tag("strh") || strh.size < HEADER_SIZE || avi->stream_count == MOST_STREAMS)
        return fp_decline(index, broken);
    int number = avi->stream_count++;
    if (fp_be32(strh.data) == fp_tag("auds"))
        return true;
    if (fp_be32(strh.data) != fp_tag("vids"))
        return fp_decline(index, "a track of an unknown kind");
    if (index->codec)
        return fp_decline(index, "several video tracks");

    index->stream = number;
    if (!read_timing(avi, strh))
        return false;
    while (chunk.end < end)
        if (!read_chunk_header(avi, chunk.end, end, &chunk) || !read_video_chunk(avi, chunk))
            return false;
    return index->codec || fp_decline(index, broken);
}

/* Reads the hdrl list. */
static bool read_streams(avi_file *avi, riff_chunk list) {
    int64_t end = list.body + list.size;
    for (riff_chunk chunk = {.end = list.body}; chunk.end < end;) {
        if (!read_chunk_header(avi, chunk.end, end, &chunk))
            return false;
        if (chunk.list_type == fp_tag("strl") && !read_stream(avi, chunk))
            return false;
    }
    return avi->index->codec || fp_decline(avi->index, "no video track");
}

/* The file's own indexes ---------------------------------------------------------------------- */

/* FFmpeg either walks the chunks or follows an index, by a guess of its own. So a count is sure
 * only if both give the same packets. */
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

/* Writers measure the offsets in idx1 from different places. The first entry shows from where. */
static void compare_idx1(avi_file *avi, comparison *c) {
    enum { ENTRY_SIZE = 16, OFFSET_AT = 8, SIZE_AT = 12 };
    int64_t base = 0;
    bool has_base = false;
    fp_bytes rest = read_body(avi, avi->idx1);
    for (; rest.size >= ENTRY_SIZE; rest = fp_bytes_after(rest, ENTRY_SIZE)) {
        int stream = stream_of(fp_be32(rest.data));
        int64_t offset = fp_le32(rest.data + OFFSET_AT);
        if (stream < 0 || stream >= avi->stream_count)
            continue;
        if (!has_base)
            base = avi->first_chunk + CHUNK_HEADER - offset;
        has_base = true;
        if (stream == avi->index->stream)
            compare(c, base + offset, fp_le32(rest.data + SIZE_AT));
    }
}

/* OpenDML's two kinds of index start alike. */
enum { TYPE_AT = 3, COUNT_AT = 4, BASE_AT = 12, ENTRIES_AT = 24, OF_INDEXES = 0, OF_CHUNKS = 1 };

/* The number of a table's entries; 0 if it is of another type, or they do not fit. */
static size_t count_entries(fp_bytes table, uint8_t type, size_t entry_size) {
    if (table.size < ENTRIES_AT || table.data[TYPE_AT] != type || table.data[TYPE_AT - 1])
        return 0;
    size_t count = fp_le32(table.data + COUNT_AT);
    bool fits =
        fp_le16(table.data) * 4 == entry_size && count <= (table.size - ENTRIES_AT) / entry_size;
    return fits ? count : 0;
}

/* Reads a 64-bit position in the file; 0 if it is past the end. */
static int64_t read_position(const avi_file *avi, const uint8_t *at) {
    uint64_t position = (uint64_t)fp_le32(at + 4) << 32 | fp_le32(at);
    return position < (uint64_t)avi->reader->source->size ? (int64_t)position : 0;
}

static void compare_part(avi_file *avi, int64_t position, comparison *c) {
    enum { ENTRY_SIZE = 8 };
    riff_chunk chunk;
    fp_bytes table = {0};
    if (position && read_chunk_header(avi, position, avi->reader->source->size, &chunk))
        table = read_body(avi, chunk);
    size_t count = count_entries(table, OF_CHUNKS, ENTRY_SIZE);
    c->agrees &= count > 0;
    for (size_t i = 0; i < count; i++) {
        const uint8_t *entry = table.data + ENTRIES_AT + i * ENTRY_SIZE;
        /* The top bit is a keyframe flag. */
        uint32_t size = fp_bit_field(fp_le32(entry + 4), 0, 31);
        compare(c, read_position(avi, table.data + BASE_AT) + fp_le32(entry), size);
    }
}

static void compare_super_index(avi_file *avi, comparison *c) {
    enum { ENTRY_SIZE = 16 };
    for (size_t i = 0; c->agrees; i++) {
        fp_bytes table = read_body(avi, avi->super_index);
        if (i >= count_entries(table, OF_INDEXES, ENTRY_SIZE))
            return;
        compare_part(avi, read_position(avi, table.data + ENTRIES_AT + i * ENTRY_SIZE), c);
    }
}

/* After the walk: declines unless the file's index lists exactly the video packets that were
 * found. */
static bool check_index(avi_file *avi) {
    comparison c = {.walked = &avi->index->entries, .time = avi->first_time, .agrees = true};
    if (avi->super_index.size)
        compare_super_index(avi, &c);
    else if (avi->idx1.size)
        compare_idx1(avi, &c);
    else
        return true;
    if (!c.agrees || c.next != c.walked->count)
        return fp_decline(avi->index, "an index that disagrees with the chunks");
    return true;
}

/* Walking the file ---------------------------------------------------------------------------- */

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
    return id == fp_tag("JUNK") || first_half == ix || (second_half == ix && stream_of(id) >= 0);
}

static bool read_media_chunk(avi_file *avi, riff_chunk chunk) {
    enum { COMPRESSED = 'd' << 8 | 'c', UNCOMPRESSED = 'd' << 8 | 'b', SOUND = 'w' << 8 | 'b' };
    fp_index *index = avi->index;
    int stream = stream_of(chunk.id);
    uint32_t kind = fp_bit_field(chunk.id, 0, 16);
    bool is_video = stream == index->stream && (kind == COMPRESSED || kind == UNCOMPRESSED);
    bool is_sound =
        stream >= 0 && stream < avi->stream_count && stream != index->stream && kind == SOUND;
    if (!is_video && !is_sound)
        return is_filler_or_index(chunk.id) ||
               fp_decline(index, "an unknown chunk among the media");
    if (!avi->first_chunk)
        avi->first_chunk = chunk.body - CHUNK_HEADER;
    if (is_sound)
        return true;
    int64_t time = avi->next_time++;
    return !chunk.size || fp_index_add(index, avi->reader->source, chunk.body, chunk.size, time);
}

/* A rec list only groups chunks, so the walk goes on inside it. */
static bool read_media(avi_file *avi, riff_chunk list) {
    int64_t end = list.body + list.size;
    riff_chunk chunk;
    for (int64_t at = list.body; at < end;) {
        if (!read_chunk_header(avi, at, end, &chunk))
            return false;
        bool is_group = chunk.id == fp_tag("LIST") && chunk.list_type == fp_tag("rec ");
        if (!is_group && !read_media_chunk(avi, chunk))
            return false;
        at = is_group ? chunk.body : chunk.end;
    }
    return true;
}

static bool read_top_chunk(avi_file *avi, riff_chunk chunk) {
    enum { LARGEST_SKIPPED = 1000000 }; /* FFmpeg takes a larger one for the start of the media */
    bool has_streams = avi->stream_count;
    if (chunk.list_type == fp_tag("hdrl") && !has_streams)
        return read_streams(avi, chunk);
    if (chunk.list_type == fp_tag("movi") && has_streams)
        return read_media(avi, chunk);
    if (chunk.id == fp_tag("idx1") && avi->first_chunk && !avi->idx1.size) {
        avi->idx1 = chunk;
        return true;
    }
    /* After the media, FFmpeg searches every chunk but JUNK for more media. */
    bool is_skipped = chunk.id == fp_tag("JUNK") || !avi->first_chunk;
    bool is_header = chunk.list_type == fp_tag("hdrl") || chunk.list_type == fp_tag("strl");
    if (!is_skipped || is_header || chunk.size > LARGEST_SKIPPED)
        return fp_decline(avi->index, "an unknown chunk beside the media");
    return true;
}

static bool read_riff(avi_file *avi, riff_chunk riff) {
    int64_t end = riff.body + riff.size;
    for (riff_chunk chunk = {.end = riff.body}; chunk.end < end;)
        if (!read_chunk_header(avi, chunk.end, end, &chunk) || !read_top_chunk(avi, chunk))
            return false;
    return true;
}

/* Writers pad a file to a whole sector, with whatever was in their buffer. FFmpeg searches the
 * padding for media chunks, whose names start with two digits. */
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

/* An index cannot show that a chunk was overwritten, so this walks every chunk. */
static bool read_index(fp_reader *reader, fp_index *index) {
    avi_file avi = {.reader = reader, .index = index};
    int64_t end = reader->source->size;
    if (fp_le32(fp_reader_head(reader).data + 4) > end - CHUNK_HEADER)
        return fp_decline(index, "the file is truncated");
    for (riff_chunk riff = {0}; riff.end < end;) {
        if (riff.end && is_padding(reader, riff.end))
            break;
        uint32_t type = riff.end ? fp_tag("AVIX") : fp_tag("AVI ");
        if (!read_chunk_header(&avi, riff.end, end, &riff))
            return false;
        if (riff.id != fp_tag("RIFF") || riff.list_type != type)
            return fp_decline(index, "bytes behind the last RIFF chunk");
        if (!read_riff(&avi, riff))
            return false;
    }
    if (!index->entries.count)
        return fp_decline(index, "no video packets");
    return check_index(&avi);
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
