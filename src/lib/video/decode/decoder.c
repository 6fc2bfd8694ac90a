#include "lib/video/decode/decoder.h"

#include <errno.h>
#include <libavutil/imgutils.h>

#include "lib/io/source.h"

/* Ends the loop for a decoder that keeps failing. */
enum { MOST_ERRORS_A_PACKET = 64 };

static void check_memory(const fp_decoder *decoder, int code) {
    const AVCodecContext *context = decoder->context;
    if (code == AVERROR(ENOMEM))
        decoder->demux->source->failure = ENOMEM;
    else
        fp_demux_check_memory(decoder->demux,
                              (int64_t)context->coded_width * context->coded_height);
}

void fp_set_decoder_purpose(AVCodecContext *context, fp_purpose purpose) {
    /* Without this, a crop on the left is rounded down to keep the planes aligned. */
    context->flags |= AV_CODEC_FLAG_UNALIGNED;
    if (purpose == FP_TO_COUNT ||
        (purpose == FP_TO_MEASURE && context->codec_id == AV_CODEC_ID_H264))
        context->skip_loop_filter = AVDISCARD_ALL;
    if (purpose != FP_TO_MEASURE)
        return;
    context->flags |= AV_CODEC_FLAG_BITEXACT;
    context->idct_algo = FF_IDCT_SIMPLE;
    context->export_side_data |= AV_CODEC_EXPORT_DATA_FILM_GRAIN;
}

/* Newer versions of FFmpeg fill in a frame's missing colour tags as it leaves the decoder. A
 * picture that was held back for reordering would then get the tags of a later header, but only
 * if the decoder had been sent that header. So each picture keeps the tags from when its
 * decoding began. */
typedef union {
    void *opaque; /* the frame's member that carries them through the decoder */
    struct {
        bool are_kept;
        uint8_t matrix, range;
    };
} colour_tags;

static int begin_picture(AVCodecContext *context, AVFrame *frame, int flags) {
    colour_tags tags = {.opaque = NULL};
    tags.are_kept = true;
    tags.matrix = (uint8_t)frame->colorspace;
    tags.range = (uint8_t)frame->color_range;
    frame->opaque = tags.opaque;
    return avcodec_default_get_buffer2(context, frame, flags);
}

static void restore_colour_tags(AVFrame *frame) {
    colour_tags tags = {.opaque = frame->opaque};
    if (!tags.are_kept)
        return;
    frame->colorspace = (enum AVColorSpace)tags.matrix;
    frame->color_range = (enum AVColorRange)tags.range;
}

/* Some decoders, such as that of ProRes, overwrite the container's tags with "unspecified". */
static void add_hdr_tags(AVFrame *frame, fp_hdr_tags stated) {
    if (!stated.transfer || frame->color_trc != AVCOL_TRC_UNSPECIFIED)
        return;
    frame->color_trc = stated.transfer;
    frame->color_primaries = stated.primaries;
}

/* HEVC's decoder reports nothing when damage ends a slice early, and the rest of the slice then
 * shows whichever picture had the memory before. To notice that, a strict decoder writes a mark
 * down the right edge of each new picture, which decoding must overwrite. */
static const uint8_t undecoded_mark[] = {0x01, 0xfe, 0x5a, 0xa5, 0x00, 0xff, 0x3c, 0xc3};
enum { BLOCK_ROWS = 8, MARKED_ROW = 3 }; /* deblocking a neighbouring block leaves this row alone */

/* NULL below the picture, or if it is too narrow. */
static uint8_t *place_of_mark(const AVFrame *frame, int width, int height, int number) {
    int y = number * BLOCK_ROWS + MARKED_ROW;
    int x = av_image_get_linesize(frame->format, width, 0) - (int)sizeof undecoded_mark;
    return x < 0 || y >= height ? NULL : frame->data[0] + (ptrdiff_t)y * frame->linesize[0] + x;
}

static int begin_marked_picture(AVCodecContext *context, AVFrame *frame, int flags) {
    int code = begin_picture(context, frame, flags);
    int width = FP_MIN(context->width, frame->width),
        height = FP_MIN(context->height, frame->height);
    uint8_t *place;
    for (int i = 0; code >= 0 && (place = place_of_mark(frame, width, height, i)); i++)
        memcpy(place, undecoded_mark, sizeof undecoded_mark);
    return code;
}

static bool has_mark(const AVFrame *frame) {
    const uint8_t *place;
    for (int i = 0; (place = place_of_mark(frame, frame->width, frame->height, i)); i++)
        if (!memcmp(place, undecoded_mark, sizeof undecoded_mark))
            return true;
    return false;
}

static void make_strict(fp_decoder *decoder, int threads) {
    AVCodecContext *context = decoder->context;
    context->err_recognition |= AV_EF_EXPLODE;
    fp_watch_for_concealment(context, &decoder->has_concealed);
    if (context->codec_id == AV_CODEC_ID_HEVC)
        context->get_buffer2 = begin_marked_picture;
    if (threads == 1)
        return;
    context->thread_count = threads;
    context->thread_type = FF_THREAD_FRAME;
#if LIBAVCODEC_VERSION_MAJOR < 60
    AV_NOWARN_DEPRECATED(context->thread_safe_callbacks = 1;)
#endif
}

/* `strict_threads` is 0 for a decoder that is not strict. */
static int open_context(fp_decoder *decoder, const AVCodec *codec, fp_purpose purpose,
                        int strict_threads) {
    const AVStream *stream = decoder->demux->stream;
    if (!decoder->context || !decoder->frame)
        return AVERROR(ENOMEM);
    int code = avcodec_parameters_to_context(decoder->context, stream->codecpar);
    if (code < 0)
        return code;
    decoder->context->pkt_timebase = stream->time_base;
    decoder->context->thread_count = 1;
    decoder->context->thread_type = 0; /* or FFmpeg 5.1 logs a warning about begin_picture */
    if (codec->capabilities & AV_CODEC_CAP_DELAY)
        decoder->context->get_buffer2 = begin_picture;
    fp_set_decoder_purpose(decoder->context, purpose);
    if (strict_threads)
        make_strict(decoder, strict_threads);
    return avcodec_open2(decoder->context, codec, NULL);
}

static bool open_decoder(fp_decoder *decoder, const fp_demux *demux, fp_purpose purpose,
                         int strict_threads, fp_error *error) {
    enum AVCodecID id = demux->stream->codecpar->codec_id;
    const AVCodec *codec = avcodec_find_decoder(id);
    if (!codec)
        return fp_fail(error, FP_UNSUPPORTED, FP_NO_DECODER, avcodec_get_name(id));
    *decoder = (fp_decoder){
        .demux = demux, .context = avcodec_alloc_context3(codec), .frame = av_frame_alloc()};
    int code = open_context(decoder, codec, purpose, strict_threads);
    check_memory(decoder, code);
    return code >= 0 || fp_fail(error, FP_CORRUPT, "the %s decoder refuses its parameters",
                                avcodec_get_name(id));
}

bool fp_decoder_open(fp_decoder *decoder, const fp_demux *demux, fp_purpose purpose,
                     fp_error *error) {
    return open_decoder(decoder, demux, purpose, 0, error);
}

bool fp_decoder_open_strict(fp_decoder *decoder, const fp_demux *demux, int threads,
                            fp_error *error) {
    return open_decoder(decoder, demux, FP_TO_SHOW, threads, error);
}

void fp_decoder_send(fp_decoder *decoder, const AVPacket *packet) {
    int code = avcodec_send_packet(decoder->context, packet);
    check_memory(decoder, code);
    decoder->errors = code < 0;
    fp_source_beat(decoder->demux->source);
}

bool fp_decoder_receive(fp_decoder *decoder) {
    for (; decoder->errors < MOST_ERRORS_A_PACKET; decoder->errors++) {
        int code = avcodec_receive_frame(decoder->context, decoder->frame);
        check_memory(decoder, code);
        if (decoder->demux->source->failure)
            return false;
        if (code == AVERROR(EAGAIN) || code == AVERROR_EOF)
            return false;
        if (code >= 0) {
            restore_colour_tags(decoder->frame);
            add_hdr_tags(decoder->frame, decoder->demux->hdr);
            return true;
        }
    }
    return false;
}

void fp_decoder_send_headers(fp_decoder *decoder, const AVPacket *packet, bool with_picture) {
    bool headers_alone = !with_picture && decoder->context->codec_id == AV_CODEC_ID_H264;
    decoder->context->skip_frame = headers_alone ? AVDISCARD_ALL : AVDISCARD_DEFAULT;
    fp_decoder_send(decoder, packet);
    while (fp_decoder_receive(decoder))
        continue;
    decoder->context->skip_frame = AVDISCARD_DEFAULT;
    avcodec_flush_buffers(decoder->context);
}

bool fp_decoder_is_key(const fp_decoder *decoder) {
#ifdef AV_FRAME_FLAG_KEY
    return decoder->frame->flags & AV_FRAME_FLAG_KEY;
#else
    return decoder->frame->key_frame;
#endif
}

bool fp_decoder_is_damaged(const fp_decoder *decoder) {
    if (decoder->context->get_buffer2 == begin_marked_picture && has_mark(decoder->frame))
        return true;
    return decoder->frame->decode_error_flags || decoder->frame->flags & AV_FRAME_FLAG_CORRUPT;
}

void fp_decoder_close(fp_decoder *decoder) {
    avcodec_free_context(&decoder->context);
    av_frame_free(&decoder->frame);
}

/* Playback ------------------------------------------------------------------------------------ */

enum { LONGEST_READ_AHEAD = 256 << 10, LONGEST_REMOTE_READ_AHEAD = 4 << 20 };

/* libav opens a short copy of the header faster than the file itself. */
static bool open_header_copy(fp_playback *p, const fp_container *container, bool thorough,
                             fp_error *error) {
    if (!container->copy_header(p->reader, &p->header))
        return fp_out_of_memory(error);
    p->header_source = fp_source_of_memory(p->header.at, p->header.count);
    fp_reader_start(&p->header_reader, &p->header_source);
    bool ok = fp_demux_open(&p->demux, &p->header_reader, container, thorough, error);
    return p->header_source.failure ? fp_out_of_memory(error) : ok;
}

static bool open_demuxer(fp_playback *p, const fp_container *container, bool thorough,
                         fp_error *error) {
    if (p->index && container->copy_header) {
        if (open_header_copy(p, container, thorough, error))
            return true;
        if (error->cause == FP_UNREADABLE)
            return false;
        /* A failure on the copy does not prove that the file is corrupt. In a box that is too
         * short, for example, libav reads on into bytes that the copy lacks. */
        fp_demux_close(&p->demux);
    }
    return fp_demux_open(&p->demux, p->reader, container, thorough, error);
}

static bool open_all(fp_playback *p, const fp_container *container, bool thorough,
                     fp_purpose purpose, fp_error *error) {
    if (!open_demuxer(p, container, thorough, error))
        return false;
    /* Failures and heartbeats belong to the video, and not to the copy. */
    p->demux.source = p->reader->source;
    fp_demux_start_inspector(&p->demux, &p->inspector);
    if (p->index && p->inspector.reordering == FP_MAY_REORDER)
        p->demux.stream->codecpar->video_delay = fp_index_reorder_depth(p->index);
    return fp_decoder_open(&p->decoder, &p->demux, purpose, error);
}

fp_playback *fp_playback_open(fp_reader *reader, const fp_container *container,
                              const fp_index *index, bool thorough, fp_purpose purpose,
                              fp_error *error) {
    fp_playback *p = calloc(1, sizeof *p);
    if (!p) {
        fp_error_set(error, FP_UNREADABLE, FP_OUT_OF_MEMORY);
        return NULL;
    }
    p->index = index;
    p->reader = reader;
    if (!open_all(p, container, thorough, purpose, error))
        fp_playback_close(&p);
    return p;
}

static size_t read_ahead(const fp_playback *p, const fp_index_entry *entry) {
    size_t wanted = (size_t)FP_MAX(p->read_until - entry->offset - entry->size, 0);
    if (fp_source_is_remote(p->reader->source))
        return FP_MIN(wanted, LONGEST_REMOTE_READ_AHEAD);
    return fp_reader_is_slow(p->reader) ? LONGEST_READ_AHEAD : FP_MIN(wanted, LONGEST_READ_AHEAD);
}

static bool read_entry(fp_playback *p) {
    if (p->next_entry >= p->index->end)
        return false;
    const fp_index_entry *entry = &p->index->entries.at[p->next_entry++];
    fp_bytes bytes = fp_reader_get(p->reader, entry->offset, entry->size, read_ahead(p, entry));
    if (bytes.size < entry->size)
        return false;

    AVPacket *packet = p->demux.packet;
    av_packet_unref(packet);
    if (av_new_packet(packet, entry->size) < 0) {
        p->reader->source->failure = ENOMEM;
        return false;
    }
    memcpy(packet->data, bytes.data, entry->size);
    packet->pts = fp_entry_time(entry) + p->index->delay;
    packet->flags = entry->hidden ? AV_PKT_FLAG_DISCARD : 0;
    return true;
}

bool fp_playback_next(fp_playback *p) {
    bool was_read = p->index ? read_entry(p) : fp_demux_next(&p->demux);
    if (!was_read)
        return false;
    fp_packet packet = fp_demux_packet(&p->demux);
    fp_inspect(&p->inspector, &packet, &p->info);
    if (p->index && p->info.key)
        p->demux.packet->flags |= AV_PKT_FLAG_KEY;
    return true;
}

void fp_playback_go_to(fp_playback *p, size_t entry, size_t last) {
    const fp_index_entry *end = &p->index->entries.at[FP_MIN(last, p->index->end - 1)];
    p->next_entry = entry;
    p->read_until = end->offset + end->size;
}

void fp_playback_close(fp_playback **playback) {
    fp_playback *p = *playback;
    if (!p)
        return;
    fp_decoder_close(&p->decoder);
    fp_demux_close(&p->demux);
    fp_reader_free(&p->header_reader);
    free(p->header.at);
    free(p);
    *playback = NULL;
}
