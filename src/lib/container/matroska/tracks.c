/* The Info and Tracks elements, read as FFmpeg's demuxer reads them. */
#include <libavutil/rational.h>

#include "lib/container/matroska/matroska.h"

enum { TIMESTAMP_SCALE = 0x2ad7b1, TRACK_ENTRY = 0xae };
enum {
    NUMBER = 0xd7,
    TYPE = 0x83,
    CODEC_ID = 0x86,
    CODEC_PRIVATE = 0x63a2,
    CODEC_DELAY = 0x56aa,
    DEFAULT_DURATION = 0x23e383,
    TRACK_SCALE = 0x23314f,
    ENCODINGS = 0x6d80,
    OPERATION = 0xe2,
    VIDEO = 0xe0,
};
enum { WIDTH = 0xb0, HEIGHT = 0xba, COLOUR = 0x55b0, TRANSFER = 0x55ba, PROJECTION = 0x7670 };
enum { VIDEO_TRACK = 1, AUDIO_TRACK = 2, SUBTITLE_TRACK = 0x11, METADATA_TRACK = 0x21 };
enum { NANOSECONDS = 1000000000, USUAL_TICK = 1000000 };

static const char broken[] = "a broken track header";

/* The body of the last child with an ID; its data is NULL where there is none. */
static fp_bytes find(fp_bytes children, uint32_t id) {
    fp_bytes found = {0};
    for (fp_child child; fp_child_next(&children, &child);)
        if (child.id == id)
            found = child.body;
    return found;
}

static bool is_whole(fp_bytes children) {
    for (fp_child child; fp_child_next(&children, &child);)
        continue;
    return !children.size;
}

bool fp_matroska_read_info(fp_segment *segment, fp_bytes info) {
    uint64_t scale = fp_ebml_unsigned(find(info, TIMESTAMP_SCALE));
    if (!is_whole(info) || scale > INT32_MAX)
        return fp_decline(segment->index, "a broken segment header");
    segment->tick_nanoseconds = scale ? scale : USUAL_TICK;
    AVRational tick;
    av_reduce(&tick.num, &tick.den, (int64_t)segment->tick_nanoseconds, NANOSECONDS, INT32_MAX);
    segment->index->tick = (fp_ratio){tick.num, tick.den};
    return true;
}

typedef struct {
    uint64_t number, type, frame_nanoseconds;
    fp_text codec_id;
    fp_bytes codec_private, video;
    const char *oddity; /* a reason to decline the file, if this is the video track */
} track;

/* Whether a float element, of 4 or 8 bytes, is exactly 1. */
static bool is_one(fp_bytes real) {
    return (real.size == 4 && fp_be32(real.data) == 0x3f800000) ||
           (real.size == 8 && fp_be64(real.data) == UINT64_C(0x3ff0000000000000));
}

static bool read_entry(fp_bytes entry, track *found) {
    for (fp_child child; fp_child_next(&entry, &child);) {
        if (child.id == NUMBER)
            found->number = fp_ebml_unsigned(child.body);
        else if (child.id == TYPE)
            found->type = fp_ebml_unsigned(child.body);
        else if (child.id == DEFAULT_DURATION)
            found->frame_nanoseconds = fp_ebml_unsigned(child.body);
        else if (child.id == CODEC_ID)
            found->codec_id = fp_bytes_text(child.body);
        else if (child.id == CODEC_PRIVATE)
            found->codec_private = child.body;
        else if (child.id == VIDEO)
            found->video = child.body;
        else if (child.id == ENCODINGS || child.id == OPERATION)
            found->oddity = "a track that is compressed, encrypted or combined";
        else if (child.id == CODEC_DELAY && fp_ebml_unsigned(child.body))
            found->oddity = "a track with a delay of its own";
        else if (child.id == TRACK_SCALE && !is_one(child.body))
            found->oddity = "a track with a clock of its own";
    }
    while (found->codec_id.size && !found->codec_id.data[found->codec_id.size - 1])
        found->codec_id.size--;
    return !entry.size;
}

static const char *codec_of(fp_text id) {
    static const char *const codecs[][2] = {
        {"V_MPEG4/ISO/AVC", "h264"},
        {"V_MPEGH/ISO/HEVC", "hevc"},
        {"V_VP9", "vp9"},
        {"V_VP8", "vp8"},
        {"V_AV1", "av1"},
        {"V_MPEG4/ISO/ASP", "mpeg4"},
        {"V_MPEG4/ISO/SP", "mpeg4"},
        {"V_MJPEG", "mjpeg"},
    };
    for (size_t i = 0; i < FP_COUNT(codecs); i++)
        if (fp_text_is(id, codecs[i][0]))
            return codecs[i][1];
    return NULL;
}

static bool read_picture_format(fp_index *index, fp_bytes video) {
    uint64_t width = fp_ebml_unsigned(find(video, WIDTH));
    uint64_t height = fp_ebml_unsigned(find(video, HEIGHT));
    fp_bytes colour = find(video, COLOUR);
    if (!is_whole(video) || !is_whole(colour) || width > INT32_MAX || height > INT32_MAX)
        return fp_decline(index, broken);
    /* Only some versions of FFmpeg read a rotation from it. */
    if (find(video, PROJECTION).data)
        return fp_decline(index, "a projection");
    index->width = (int)width;
    index->height = (int)height;
    index->hdr = fp_transfer_is_hdr((unsigned)fp_ebml_unsigned(find(colour, TRANSFER)));
    return true;
}

static bool take_video(fp_segment *segment, const track *video) {
    enum { LARGEST_RATE_TERM = 30000 };
    fp_index *index = segment->index;
    const char *codec = codec_of(video->codec_id);
    if (index->codec)
        return fp_decline(index, "several video tracks");
    if (video->oddity)
        return fp_decline(index, video->oddity);
    if (!codec)
        return fp_decline(index, "a codec that is not counted by the index");
    if (!video->frame_nanoseconds || video->frame_nanoseconds > FP_MAX_INDEX_TIME)
        return fp_decline(index, "no stated rate, so that FFmpeg guesses one");

    AVRational rate;
    av_reduce(&rate.num, &rate.den, NANOSECONDS, (int64_t)video->frame_nanoseconds,
              LARGEST_RATE_TERM);
    index->rate = (fp_ratio){rate.num, rate.den};
    index->stream = (int)segment->track_count;
    segment->video_track = video->number;
    segment->frame_nanoseconds = video->frame_nanoseconds;
    fp_index_start_codec(index, codec, video->codec_private);
    return read_picture_format(index, video->video);
}

/* Whether FFmpeg makes a stream of the track. One that it skips would shift the streams'
 * numbers. */
static bool is_stream(const track *found) {
    fp_text id = found->codec_id;
    if (found->type == SUBTITLE_TRACK || found->type == METADATA_TRACK)
        return fp_text_starts(id, "S") || fp_text_starts(id, "D");
    return (found->type == VIDEO_TRACK && fp_text_starts(id, "V")) ||
           (found->type == AUDIO_TRACK && fp_text_starts(id, "A"));
}

static bool add_track(fp_segment *segment, fp_bytes entry) {
    track found = {0};
    if (!read_entry(entry, &found) || !found.number)
        return fp_decline(segment->index, broken);
    if (!is_stream(&found))
        return fp_decline(segment->index, "a track of an unknown kind");
    if (segment->track_count == FP_MOST_TRACKS)
        return fp_decline(segment->index, "too many tracks");
    for (size_t i = 0; i < segment->track_count; i++)
        if (segment->tracks[i] == found.number)
            return fp_decline(segment->index, broken);
    if (found.type == VIDEO_TRACK && !take_video(segment, &found))
        return false;
    segment->tracks[segment->track_count++] = found.number;
    return true;
}

bool fp_matroska_read_tracks(fp_segment *segment, fp_bytes tracks) {
    for (fp_child child; fp_child_next(&tracks, &child);)
        if (child.id == TRACK_ENTRY && !add_track(segment, child.body))
            return false;
    if (tracks.size)
        return fp_decline(segment->index, broken);
    return segment->index->codec || fp_decline(segment->index, "no video track");
}
