#include "media/decoder.h"

#include "base/clock.h"

/* A decoder that only ever fails must not hold the loop. */
enum { MOST_ERRORS_A_PACKET = 64 };

bool fp_decoder_open(fp_decoder *decoder, const fp_demux *demux, fp_error *error) {
    const AVCodecParameters *parameters = demux->stream->codecpar;
    const char *name = avcodec_get_name(parameters->codec_id);
    const AVCodec *codec = avcodec_find_decoder(parameters->codec_id);
    if (!codec)
        return fp_fail(error, FP_UNSUPPORTED, "this FFmpeg has no decoder for its codec (%s)",
                       name);
    *decoder = (fp_decoder){.context = avcodec_alloc_context3(codec), .frame = av_frame_alloc()};
    if (decoder->context && decoder->frame &&
        avcodec_parameters_to_context(decoder->context, parameters) >= 0) {
        decoder->context->pkt_timebase = demux->stream->time_base;
        decoder->context->thread_count = 1;
        if (avcodec_open2(decoder->context, codec, NULL) >= 0)
            return true;
    }
    return fp_fail(error, FP_CORRUPT, "the %s decoder refuses its parameters", name);
}

void fp_decoder_send(fp_decoder *decoder, const AVPacket *packet) {
    decoder->errors = avcodec_send_packet(decoder->context, packet) < 0;
    fp_pulse();
}

bool fp_decoder_receive(fp_decoder *decoder) {
    for (; decoder->errors < MOST_ERRORS_A_PACKET; decoder->errors++) {
        int code = avcodec_receive_frame(decoder->context, decoder->frame);
        if (code >= 0 || code == AVERROR(EAGAIN) || code == AVERROR_EOF)
            return code >= 0;
    }
    return false;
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
