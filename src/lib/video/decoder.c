#include "lib/video/decoder.h"

#include <errno.h>

/* A decoder that only ever fails must not hold the loop. */
enum { MOST_ERRORS_A_PACKET = 64 };

static void check_memory(const fp_decoder *decoder, int code) {
    const AVCodecContext *context = decoder->context;
    if (code == AVERROR(ENOMEM))
        decoder->demux->source->failure = ENOMEM;
    else
        fp_demux_check_memory(decoder->demux,
                              (int64_t)context->coded_width * context->coded_height);
}

void fp_suit_purpose(AVCodecContext *context, fp_purpose purpose) {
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

/* Newer FFmpegs fill in a frame's missing colour tags as it leaves the decoder. A picture that
 * was held back for reordering would then get the tags of a later header, but only if the decoder
 * had been sent that header. So each picture keeps the tags that held when it was begun. */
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

static int start(fp_decoder *decoder, const AVCodec *codec, fp_purpose purpose) {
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
    fp_suit_purpose(decoder->context, purpose);
    return avcodec_open2(decoder->context, codec, NULL);
}

bool fp_decoder_open(fp_decoder *decoder, const fp_demux *demux, fp_purpose purpose,
                     fp_error *error) {
    enum AVCodecID id = demux->stream->codecpar->codec_id;
    const AVCodec *codec = avcodec_find_decoder(id);
    if (!codec)
        return fp_fail(error, FP_UNSUPPORTED, FP_NO_DECODER, avcodec_get_name(id));
    *decoder = (fp_decoder){
        .demux = demux, .context = avcodec_alloc_context3(codec), .frame = av_frame_alloc()};
    int code = start(decoder, codec, purpose);
    check_memory(decoder, code);
    return code >= 0 || fp_fail(error, FP_CORRUPT, "the %s decoder refuses its parameters",
                                avcodec_get_name(id));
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
    return decoder->frame->decode_error_flags || decoder->frame->flags & AV_FRAME_FLAG_CORRUPT;
}

void fp_decoder_close(fp_decoder *decoder) {
    avcodec_free_context(&decoder->context);
    av_frame_free(&decoder->frame);
}
