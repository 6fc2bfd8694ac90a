#include "lib/container/demux.h"

#include <errno.h>
#include <stdio.h>

#include "lib/util/limits.h"
#include "lib/util/text.h"

enum { IO_BUFFER_SIZE = 256 << 10, LARGEST_BROADCAST_PACKET = 4 << 20 };

/* libav's log --------------------------------------------------------------------------------- */

static void note_read_error(fp_demux *demux) {
    if (demux->io->eof_reached || avio_tell(demux->io) >= demux->source->size)
        demux->ran_out = true;
    else
        demux->met_damage = true;
}

static int refuse_open(AVFormatContext *format, AVIOContext **io, const char *url, int flags,
                       AVDictionary **options) {
    return AVERROR(EPERM);
}

/* The demuxer that a log message comes from; NULL if it is not one of ours. */
static fp_demux *demux_of(void *logger) {
    if (!logger || *(const AVClass **)logger != avformat_get_class())
        return NULL;
    const AVFormatContext *format = logger;
    fp_demux *demux = format->io_open == refuse_open ? format->opaque : NULL;
    return demux && demux->format == format ? demux : NULL;
}

/* Does what FFmpeg's own does. Its address marks the decoders that are watched. */
static enum AVPixelFormat choose_format(AVCodecContext *context,
                                        const enum AVPixelFormat *formats) {
    return avcodec_default_get_format(context, formats);
}

void fp_watch_for_concealment(AVCodecContext *context, atomic_bool *has_concealed) {
    context->get_format = choose_format;
    context->opaque = has_concealed;
}

static void note_concealment(void *logger, const char *format) {
    if (!logger || *(const AVClass **)logger != avcodec_get_class())
        return;
    const AVCodecContext *context = logger;
    if (context->get_format == choose_format && fp_text_starts(fp_text_of(format), "concealing"))
        atomic_store((atomic_bool *)context->opaque, true);
}

/* The log is a demuxer's only way to say that it skipped damage. This runs on the thread that
 * logs. */
static void handle_log(void *logger, int level, const char *format, va_list arguments) {
    note_concealment(logger, format);
    fp_demux *demux = demux_of(logger);
    if (!demux)
        return;
    demux->log_is_captured = true;
    if (demux->log_means_damage && level <= AV_LOG_ERROR)
        note_read_error(demux);
}

void fp_capture_ffmpeg_log(void) {
    av_log_set_callback(handle_log);
}

/* Running out of memory ----------------------------------------------------------------------- */

/* A size above any single allocation of libav's. Its largest are a picture and a stream's index. */
static size_t largest_allocation(const AVFormatContext *format, int64_t pixels) {
    enum { LEAST_BYTES = 8 << 20, BYTES_A_PIXEL = 16, BYTES_A_PACKET = 64 };
    int64_t packets = 0;
    for (unsigned i = 0; format && i < format->nb_streams; i++) {
        const AVStream *stream = format->streams[i];
        pixels = FP_MAX(pixels, (int64_t)stream->codecpar->width * stream->codecpar->height);
        packets = FP_MAX(packets, stream->nb_frames);
    }
    int64_t picture = FP_MIN(pixels, FP_MAX_IMAGE_AREA) * BYTES_A_PIXEL;
    int64_t index = FP_MIN(packets, FP_MAX_INDEX_ENTRIES) * BYTES_A_PACKET;
    return (size_t)FP_MIN(LEAST_BYTES + FP_MAX(picture, index), INT_MAX / 2);
}

/* A demuxer or decoder may mistake a failed allocation for damage and go on, so its result does
 * not show the failure. Nor does errno alone, which even a successful malloc may set. So errno
 * only prompts a trial allocation. */
void fp_demux_check_memory(const fp_demux *demux, int64_t pixels) {
    if (errno != ENOMEM)
        return;
    void *trial = av_malloc(largest_allocation(demux->format, pixels));
    if (!trial)
        demux->source->failure = ENOMEM;
    av_free(trial);
    errno = 0;
}

/* For a call that has failed. libav also returns ENOMEM for an absurd size in a file, so errno
 * must agree. */
static void note_failed_allocation(const fp_demux *demux, int code) {
    if (code == AVERROR(ENOMEM) && errno == ENOMEM)
        demux->source->failure = ENOMEM;
}

/* Opening ------------------------------------------------------------------------------------- */

static int read_bytes(void *opaque, uint8_t *data, int size) {
    fp_demux *demux = opaque;
    size_t got = fp_reader_copy(demux->reader, demux->position, data, (size_t)size);
    const fp_container *container = demux->container;
    if (container->is_intact)
        demux->met_damage |= !container->is_intact(fp_reader_head(demux->reader), demux->position,
                                                   (fp_bytes){data, got});
    demux->position += (int64_t)got;
    if (got)
        return (int)got;
    return demux->source->failure ? AVERROR(EIO) : AVERROR_EOF;
}

static int64_t seek_bytes(void *opaque, int64_t offset, int whence) {
    fp_demux *demux = opaque;
    if (whence & AVSEEK_SIZE)
        return demux->source->size;
    if ((whence & ~AVSEEK_FORCE) != SEEK_SET || offset < 0)
        return AVERROR(EINVAL);
    return demux->position = offset;
}

/* Probes by content alone. A file's name never reaches libav, which would take it for a URL. */
static const AVInputFormat *probe_format(fp_demux *demux, fp_error *error) {
    static const char no_media[] = "concat,hls,dash,imf,sdp,rtsp,vobsub,webm_dash_manifest,tty,bin,"
                                   "xbin,adf,idf,svg_pipe,avisynth,vapoursynth";
    const AVInputFormat *format = NULL;
    int score = av_probe_input_buffer2(demux->io, &format, "", NULL, 0, 0);
    if (score < 0 || !format) {
        fp_error_set(error, FP_NOT_VIDEO, "not a media file");
        return NULL;
    }
    if (fp_text_find_word(no_media, ',', fp_text_of(format->name)) >= 0) {
        fp_error_set(error, FP_NOT_VIDEO, "a playlist or text (%s), not a video", format->name);
        return NULL;
    }
    demux->is_weak_guess = score <= AVPROBE_SCORE_RETRY;
    return format;
}

static bool is_video(const AVStream *stream) {
    return stream->codecpar->codec_type == AVMEDIA_TYPE_VIDEO &&
           !(stream->disposition & AV_DISPOSITION_ATTACHED_PIC);
}

int fp_demux_count_videos(const fp_demux *demux) {
    int count = 0;
    for (unsigned i = 0; i < demux->format->nb_streams; i++)
        count += is_video(demux->format->streams[i]);
    return count;
}

static bool fail_without_video(const fp_demux *demux, fp_error *error) {
    const fp_container *container = demux->container;
    for (unsigned i = 0; container->name_video_tag && i < demux->format->nb_streams; i++) {
        const char *codec =
            container->name_video_tag(demux->format->streams[i]->codecpar->codec_tag);
        if (codec)
            return fp_fail(error, FP_UNSUPPORTED, FP_NO_DECODER, codec);
    }
    return fp_fail(error, FP_NOT_VIDEO, "no video stream");
}

static bool choose_stream(fp_demux *demux, fp_error *error) {
    AVFormatContext *format = demux->format;
    for (unsigned i = 0; i < format->nb_streams; i++)
        if (format->streams[i]->disposition & AV_DISPOSITION_ATTACHED_PIC)
            format->streams[i]->codecpar->codec_type = AVMEDIA_TYPE_DATA;
    int best = av_find_best_stream(format, AVMEDIA_TYPE_VIDEO, -1, -1, NULL, 0);
    if (best < 0)
        return fail_without_video(demux, error);
    for (unsigned i = 0; i < format->nb_streams; i++)
        if ((int)i != best)
            format->streams[i]->discard = AVDISCARD_ALL;
    demux->stream = format->streams[best];
    return true;
}

static bool fail_to_open(const fp_demux *demux, int code, fp_error *error) {
    char reason[AV_ERROR_MAX_STRING_SIZE];
    note_failed_allocation(demux, code);
    av_strerror(code, reason, sizeof reason);
    return fp_fail(error, demux->is_weak_guess ? FP_NOT_VIDEO : FP_CORRUPT, "%s: %s",
                   demux->is_weak_guess ? "not a media file" : "its header or index cannot be read",
                   reason);
}

static bool open_format(fp_demux *demux, fp_error *error) {
    const char *name = demux->container->demuxer;
    const AVInputFormat *input = name ? av_find_input_format(name) : NULL;
    if (!input)
        input = probe_format(demux, error);
    if (!input)
        return false;
    if (demux->container == &fp_other_container)
        demux->container = fp_container_of_demuxer(input->name);

    demux->format = avformat_alloc_context();
    if (!demux->format)
        return fail_to_open(demux, AVERROR(ENOMEM), error);
    demux->format->pb = demux->io;
    demux->format->opaque = demux;
    demux->format->io_open = refuse_open;
    demux->format->protocol_whitelist = av_strdup("none");
    demux->log_means_damage = demux->container->reads_packets_on_open;
    av_log(demux->format, AV_LOG_TRACE, "opened by framepick\n"); /* sets `log_is_captured` */

    AVDictionary *options = NULL;
    if (demux->container->is_broadcast) /* by default it cuts large pictures into several packets */
        av_dict_set_int(&options, "max_packet_size", LARGEST_BROADCAST_PACKET, 0);
    int code = avformat_open_input(&demux->format, "", input, &options);
    av_dict_free(&options);
    return code >= 0 || fail_to_open(demux, code, error);
}

/* Whether the container's header, without analysis, gives the stream and its timing. */
static bool header_is_enough(const fp_demux *demux) {
    const fp_container *container = demux->container;
    if (!container->describes_streams)
        return false;
    for (unsigned i = 0; container->has_decode_times_only && i < demux->format->nb_streams; i++) {
        enum AVCodecID codec = demux->format->streams[i]->codecpar->codec_id;
        if (codec == AV_CODEC_ID_MPEG1VIDEO || codec == AV_CODEC_ID_MPEG2VIDEO)
            return false; /* only their decoder knows how late it shows a picture */
    }
    int videos = fp_demux_count_videos(demux);
    return container->is_broadcast ? videos == 1 : videos <= 1;
}

enum { MOST_HDR_STREAMS = 64 };

static void find_hdr_tags(const AVFormatContext *format, fp_hdr_tags tags[MOST_HDR_STREAMS]) {
    for (unsigned i = 0; i < FP_MIN(format->nb_streams, MOST_HDR_STREAMS); i++) {
        const AVCodecParameters *stated = format->streams[i]->codecpar;
        if (fp_transfer_is_hdr(stated->color_trc))
            tags[i] = (fp_hdr_tags){stated->color_trc, stated->color_primaries};
    }
}

static bool open_stream(fp_demux *demux, bool thorough, fp_error *error) {
    uint8_t *buffer = av_malloc(IO_BUFFER_SIZE);
    if (buffer)
        demux->io =
            avio_alloc_context(buffer, IO_BUFFER_SIZE, 0, demux, read_bytes, NULL, seek_bytes);
    if (!demux->io)
        av_free(buffer);
    if (!demux->io || !demux->packet)
        return fail_to_open(demux, AVERROR(ENOMEM), error);
    if (!open_format(demux, error))
        return false;
    fp_demux_check_memory(demux, 0);

    demux->log_means_damage = true;
    fp_hdr_tags hdr_tags[MOST_HDR_STREAMS] = {0};
    find_hdr_tags(demux->format, hdr_tags);
    demux->thorough = thorough || !header_is_enough(demux);
    if (demux->thorough) {
        int code = avformat_find_stream_info(demux->format, NULL);
        if (code < 0)
            return fail_to_open(demux, code, error);
    }
    if (!choose_stream(demux, error))
        return false;
    if (demux->stream->index < MOST_HDR_STREAMS)
        demux->hdr = hdr_tags[demux->stream->index];
    if (demux->container->lists_packets)
        demux->indexed_packets = avformat_index_get_entries_count(demux->stream);
    return true;
}

bool fp_demux_open(fp_demux *demux, fp_reader *reader, const fp_container *container, bool thorough,
                   fp_error *error) {
    errno = 0;
    *demux = (fp_demux){.reader = reader,
                        .source = reader->source,
                        .container = container,
                        .packet = av_packet_alloc()};
    bool ok = open_stream(demux, thorough, error);
    fp_demux_check_memory(demux, 0);
    if (!ok)
        return false;
    /* For most codecs, it takes FFmpeg's parser to derive presentation times. */
    bool needs_parser =
        container->has_decode_times_only && demux->stream->codecpar->codec_id != AV_CODEC_ID_MPEG4;
    demux->unparsed = !demux->thorough && !needs_parser;
    if (demux->unparsed)
        demux->format->flags |= AVFMT_FLAG_NOPARSE | AVFMT_FLAG_NOFILLIN;
    return true;
}

/* Packets and facts --------------------------------------------------------------------------- */

bool fp_demux_next(fp_demux *demux) {
    for (;;) {
        av_packet_unref(demux->packet);
        int code = av_read_frame(demux->format, demux->packet);
        note_failed_allocation(demux, code);
        fp_demux_check_memory(demux, 0);
        if (code < 0 && code != AVERROR_EOF)
            note_read_error(demux);
        if (code < 0 || demux->source->failure)
            return false;
        if (fp_demux_guesses_times(demux))
            demux->packet->pts = demux->packet->dts;
        /* A decoder would take an empty packet for the end of the stream. */
        if (demux->packet->stream_index == demux->stream->index && demux->packet->size)
            return true;
    }
}

const void *fp_demux_side_data(const fp_demux *demux, enum AVPacketSideDataType type, size_t size) {
#if LIBAVCODEC_VERSION_INT >= AV_VERSION_INT(60, 31, 0)
    const AVCodecParameters *codec = demux->stream->codecpar;
    const AVPacketSideData *side =
        av_packet_side_data_get(codec->coded_side_data, codec->nb_coded_side_data, type);
    return side && side->size >= size ? side->data : NULL;
#else
    size_t found = 0;
    const uint8_t *data = av_stream_get_side_data(demux->stream, type, &found);
    return found >= size ? data : NULL;
#endif
}

/* Newer versions of FFmpeg give every raw stream their default of 25 as its average rate, and DV
 * the ticks of its clock. The true rate is then the one in the codec's headers. */
fp_ratio fp_demux_stated_rate(const fp_demux *demux) {
    AVRational rate = demux->stream->avg_frame_rate;
#if LIBAVCODEC_VERSION_INT >= AV_VERSION_INT(60, 11, 0)
    const AVCodecParameters *codec = demux->stream->codecpar;
    bool is_raw = demux->format->iformat->flags & AVFMT_NOTIMESTAMPS;
    if ((is_raw || codec->codec_id == AV_CODEC_ID_DVVIDEO) && codec->framerate.num > 0)
        rate = codec->framerate;
#endif
    return (fp_ratio){.num = rate.num, .den = rate.den};
}

void fp_demux_start_inspector(const fp_demux *demux, fp_inspector *inspector) {
    const AVCodecParameters *codec = demux->stream->codecpar;
    fp_inspector_start(inspector, avcodec_get_name(codec->codec_id),
                       (fp_bytes){codec->extradata, (size_t)codec->extradata_size});
}

void fp_demux_close(fp_demux *demux) {
    demux->log_means_damage = false;
    avformat_close_input(&demux->format);
    if (demux->io)
        av_freep(&demux->io->buffer);
    avio_context_free(&demux->io);
    av_packet_free(&demux->packet);
}

/* Videos that may be sound, but that this FFmpeg cannot decode -------------------------------- */

bool fp_check_codec(const char *name, fp_error *error) {
    const AVCodecDescriptor *codec = avcodec_descriptor_get_by_name(name);
    return (codec && avcodec_find_decoder(codec->id)) ||
           fp_fail(error, FP_UNSUPPORTED, FP_NO_DECODER, name);
}

static bool fail_on_unknown_codec(const fp_demux *demux, fp_error *error) {
    char name[128];
    unsigned tag = demux->stream->codecpar->codec_tag;
    if (tag || !demux->container->find_codec_name) {
        av_fourcc_make_string(name, tag);
    } else {
        fp_text id = demux->container->find_codec_name(fp_reader_head(demux->reader));
        snprintf(name, sizeof name, "%.*s", FP_SHOW(id));
    }
    return fp_fail(error, FP_UNSUPPORTED, FP_NO_DECODER, name);
}

static bool is_encrypted(const fp_demux *demux) {
    unsigned encrypted_tag = demux->container->encrypted_tag;
    const AVStream *stream = demux->stream;
    return fp_demux_side_data(demux, AV_PKT_DATA_ENCRYPTION_INIT_INFO, 1) ||
           av_dict_get(stream->metadata, "enc_key_id", NULL, 0) ||
           (encrypted_tag && stream->codecpar->codec_tag == encrypted_tag);
}

bool fp_check_stream(const fp_demux *demux, fp_error *error) {
    enum AVCodecID codec = demux->stream->codecpar->codec_id;
    if (is_encrypted(demux))
        return fp_fail(error, FP_UNSUPPORTED, FP_ENCRYPTED);
    if (codec == AV_CODEC_ID_NONE)
        return fail_on_unknown_codec(demux, error);
    return avcodec_find_decoder(codec) ||
           fp_fail(error, FP_UNSUPPORTED, FP_NO_DECODER, avcodec_get_name(codec));
}

bool fp_is_animated_webp(fp_text head) {
    enum { FLAGS_AT = 20, ANIMATION = 2 };
    return head.size > FLAGS_AT && fp_text_starts(head, "RIFF") &&
           fp_text_starts(fp_text_after(head, 8), "WEBPVP8X") && head.data[FLAGS_AT] & ANIMATION;
}
