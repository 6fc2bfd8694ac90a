/* The streams' headers, read as FFmpeg's demuxer reads them. */
#include <libavutil/rational.h>

#include "lib/container/avi/riff.h"

static const char broken[] = "a broken stream header";

/* Other tags switch on workarounds in the decoder. */
static const char *codec_of(fp_text tag) {
    if (fp_text_find_word("xvid|divx|dx50|fmp4|mp4v", '|', tag) >= 0)
        return "mpeg4";
    return fp_text_is(tag, "MJPG") ? "mjpeg" : NULL;
}

static bool read_timing(fp_avi *avi, fp_bytes strh) {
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

/* A BITMAPINFOHEADER, and the codec's extradata. */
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

static bool read_video_chunk(fp_avi *avi, fp_chunk chunk) {
    if (chunk.id == fp_tag("indx"))
        avi->super_index = chunk;
    /* FFmpeg takes a strd chunk for extradata, and looks for an orientation in it. */
    bool repeats = chunk.id == fp_tag("strh") || (chunk.id == fp_tag("strf") && avi->index->codec);
    if (repeats || chunk.id == fp_tag("strd"))
        return fp_decline(avi->index, "an unusual stream header");
    return chunk.id != fp_tag("strf") || read_format(avi->index, fp_avi_body(avi, chunk));
}

static bool read_stream(fp_avi *avi, fp_chunk list) {
    enum { HEADER_SIZE = 48, MOST_STREAMS = 10 };
    fp_index *index = avi->index;
    fp_chunk chunk;
    int64_t end = list.body + list.size;
    if (!fp_avi_chunk_at(avi, list.body, end, &chunk))
        return false;
    fp_bytes strh = fp_avi_body(avi, chunk);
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
        if (!fp_avi_chunk_at(avi, chunk.end, end, &chunk) || !read_video_chunk(avi, chunk))
            return false;
    return index->codec || fp_decline(index, broken);
}

bool fp_avi_read_streams(fp_avi *avi, fp_chunk list) {
    int64_t end = list.body + list.size;
    for (fp_chunk chunk = {.end = list.body}; chunk.end < end;) {
        if (!fp_avi_chunk_at(avi, chunk.end, end, &chunk))
            return false;
        if (chunk.list_type == fp_tag("strl") && !read_stream(avi, chunk))
            return false;
    }
    return avi->index->codec || fp_decline(avi->index, "no video track");
}
