#include "cli/copies/encoder.h"

#include <errno.h>
#include <libavutil/opt.h>

#define X264 "libx264"
#define OPENH264 "libopenh264"

bool fp_choose_encoder(fp_encoding *encoding, fp_error *error) {
    encoding->codec = avcodec_find_encoder_by_name(X264);
    if (!encoding->codec)
        encoding->codec = avcodec_find_encoder_by_name(OPENH264);
    if (!encoding->codec)
        return fp_fatal(error, "pack needs an FFmpeg that has " X264 " or " OPENH264
                               ", and this one has neither");
    return true;
}

static bool fail(const fp_encoder *e, int code, fp_error *error) {
    if (e->write_error.cause != FP_OK) {
        *error = e->write_error;
        return false;
    }
    if (code == AVERROR(ENOMEM) || errno == ENOMEM)
        return fp_out_of_memory(error);
    return fp_fail(error, FP_UNSUPPORTED, "%s cannot encode it at %dx%d: %s",
                   e->encoding->codec->name, e->codec->width, e->codec->height, av_err2str(code));
}

/* The codec ------------------------------------------------------------------------------------ */

/* A reader skips the pictures that nothing refers to, so most are B pictures of that kind, at fixed
 * places. "fastdecode" leaves out CABAC and deblocking, and motion is by whole macroblocks. The
 * tricks that please an eye would only move the pixels further from the source's. */
static int tune_x264(const fp_encoder *e) {
    enum { B_PICTURES_IN_A_ROW = 11 };
    /* Reordered frames that are a millisecond apart look like a muxer's repair, and keep a file
     * from being counted by its index. */
    bool may_reorder = e->times->shortest_step > e->times->ticks_a_second / 1000;
    e->codec->max_b_frames = may_reorder ? B_PICTURES_IN_A_ROW : 0;
    const char *const options[][2] = {
        {"preset", "veryfast"},
        {"tune", "fastdecode"},
        {"x264-params", "b-adapt=0:b-pyramid=none:scenecut=0:partitions=i8x8,i4x4:"
                        "aq-mode=0:psy=0:cpu-independent=1"},
    };
    int code = av_opt_set_double(e->codec->priv_data, "crf", e->encoding->quality, 0);
    for (size_t i = 0; code >= 0 && i < FP_COUNT(options); i++)
        code = av_opt_set(e->codec->priv_data, options[i][0], options[i][1], 0);
    return code;
}

/* It has neither B pictures nor a CRF, so the quality is a fixed quantiser. */
static int tune_openh264(const fp_encoder *e) {
    e->codec->qmin = e->codec->qmax = e->encoding->quality;
    return av_opt_set_int(e->codec->priv_data, "loopfilter", 0, 0);
}

/* The codec numbers the pictures at their mean rate. Their real times are the muxer's concern. */
static int open_codec(fp_encoder *e, const AVFrame *first) {
    enum { LARGEST_TERM = 1000000 };
    AVCodecContext *codec = e->codec;
    const fp_ints *starts = &e->times->starts;
    int64_t frames = (int64_t)starts->count - 1;
    double rate = (double)frames * e->times->ticks_a_second / (double)starts->at[frames];
    codec->framerate = av_d2q(FP_MAX(rate, 1.0 / LARGEST_TERM), LARGEST_TERM);
    codec->time_base = av_inv_q(codec->framerate);
    codec->width = first->width;
    codec->height = first->height;
    codec->pix_fmt = first->format;
    codec->sample_aspect_ratio = (AVRational){1, 1};
    codec->colorspace = first->colorspace;
    codec->color_primaries = first->color_primaries;
    codec->color_trc = first->color_trc;
    codec->color_range = first->color_range;
    codec->chroma_sample_location = first->chroma_location;
    codec->gop_size = e->encoding->gop;
    codec->thread_count = 1; /* the bytes depend on their number */
    codec->flags |= AV_CODEC_FLAG_GLOBAL_HEADER | AV_CODEC_FLAG_BITEXACT;
    int code = strcmp(e->encoding->codec->name, X264) ? tune_openh264(e) : tune_x264(e);
    return code < 0 ? code : avcodec_open2(codec, NULL, NULL);
}

/* The file ------------------------------------------------------------------------------------- */

#if LIBAVFORMAT_VERSION_MAJOR >= 61
typedef const uint8_t written_byte;
#else
typedef uint8_t written_byte;
#endif

static int write_bytes(void *context, written_byte *data, int size) {
    fp_encoder *e = context;
    if (!fp_pending_file_write(e->file, e->position, data, (size_t)size, &e->write_error))
        return AVERROR(EIO);
    e->position += size;
    return size;
}

/* libavformat turns every seek into one from the start. */
static int64_t seek_bytes(void *context, int64_t offset, int whence) {
    fp_encoder *e = context;
    if (whence != SEEK_SET)
        return AVERROR(ENOSYS);
    e->position = offset;
    return offset;
}

static int open_file(fp_encoder *e) {
    enum { BUFFER_SIZE = 256 << 10 };
    int code = avformat_alloc_output_context2(&e->format, NULL, "mp4", NULL);
    if (code < 0)
        return code;
    uint8_t *buffer = av_malloc(BUFFER_SIZE);
    if (buffer)
        e->format->pb =
            avio_alloc_context(buffer, BUFFER_SIZE, 1, e, NULL, write_bytes, seek_bytes);
    if (!e->format->pb)
        av_free(buffer);
    AVStream *stream = avformat_new_stream(e->format, NULL);
    if (!e->format->pb || !stream)
        return AVERROR(ENOMEM);

    e->format->flags |= AVFMT_FLAG_BITEXACT;
    stream->time_base = (AVRational){1, e->times->ticks_a_second};
    code = avcodec_parameters_from_context(stream->codecpar, e->codec);
    /* The edit list is on this clock. In milliseconds, it could round a frame away. */
    if (code >= 0)
        code = av_opt_set_int(e->format->priv_data, "movie_timescale", stream->time_base.den, 0);
    return code < 0 ? code : avformat_write_header(e->format, NULL);
}

/* Packet N is decoded a fixed time before picture N is shown, so that the file's durations are the
 * pictures'. No picture is more than one place later among the packets than among the pictures. */
static int write_packet(fp_encoder *e) {
    const int64_t *starts = e->times->starts.at;
    AVPacket *packet = e->packet;
    int64_t number = e->packets++;
    if (number >= e->pictures || packet->pts < 0 || packet->pts >= e->pictures)
        return AVERROR_BUG;
    packet->pts = starts[packet->pts];
    packet->dts = starts[number] - (e->codec->has_b_frames ? e->times->longest_step : 0);
    packet->duration = starts[number + 1] - starts[number];
    return av_write_frame(e->format, packet);
}

/* `picture` is NULL at the end. */
static int encode(fp_encoder *e, const AVFrame *picture) {
    int code = avcodec_send_frame(e->codec, picture);
    while (code >= 0) {
        code = avcodec_receive_packet(e->codec, e->packet);
        if (code == AVERROR(EAGAIN) || code == AVERROR_EOF)
            return 0;
        if (code >= 0)
            code = write_packet(e);
    }
    return code;
}

/* FFmpeg reports these limits only as an unknown error. */
static bool check_openh264_size(const AVFrame *picture, fp_error *error) {
    enum { MACROBLOCK = 16, MOST_MACROBLOCKS = 4096 / MACROBLOCK * 2304 / MACROBLOCK };
    int across = (picture->width + MACROBLOCK - 1) / MACROBLOCK;
    int down = (picture->height + MACROBLOCK - 1) / MACROBLOCK;
    bool is_too_small = picture->width < MACROBLOCK || picture->height < MACROBLOCK;
    if (!is_too_small && across * down <= MOST_MACROBLOCKS)
        return true;
    return fp_fail(error, FP_UNSUPPORTED,
                   OPENH264 " cannot encode it at %dx%d: give --size a size from 16x16 up to the "
                            "area of 4096x2304",
                   picture->width, picture->height);
}

static bool start(fp_encoder *e, const AVFrame *first, fp_error *error) {
    if (!strcmp(e->encoding->codec->name, OPENH264) && !check_openh264_size(first, error))
        return false;
    e->codec = avcodec_alloc_context3(e->encoding->codec);
    e->packet = av_packet_alloc();
    if (!e->codec || !e->packet)
        return fp_out_of_memory(error);
    int code = open_codec(e, first);
    if (code >= 0)
        code = open_file(e);
    return code >= 0 || fail(e, code, error);
}

bool fp_encoder_add(fp_encoder *e, AVFrame *picture, fp_error *error) {
    errno = 0;
    if (!e->codec && !start(e, picture, error))
        return false;
    picture->pts = e->pictures++;
    int code = encode(e, picture);
    return code >= 0 || fail(e, code, error);
}

bool fp_encoder_finish(fp_encoder *e, fp_error *error) {
    errno = 0;
    int code = encode(e, NULL);
    if (code >= 0)
        code = av_write_trailer(e->format);
    if (code < 0 || e->write_error.cause != FP_OK)
        return fail(e, code, error);
    return true;
}

void fp_encoder_free(fp_encoder *e) {
    if (e->format && e->format->pb) {
        av_freep(&e->format->pb->buffer);
        avio_context_free(&e->format->pb);
    }
    avformat_free_context(e->format);
    avcodec_free_context(&e->codec);
    av_packet_free(&e->packet);
    *e = (fp_encoder){0};
}
