/* libavcodec's decoder for a demuxer's stream, on one thread, carrying on past errors.
 * Once memory has run out, it gives no more frames. */
#ifndef FP_VIDEO_DECODER_H
#define FP_VIDEO_DECODER_H

#include "lib/container/libav/demux.h"

typedef struct {
    const fp_demux *demux;
    AVCodecContext *context;
    AVFrame *frame; /* the latest one received */
    int errors;     /* since the latest packet was sent */
} fp_decoder;

typedef enum {
    FP_TO_SHOW,    /* the pictures that FFmpeg gives by default */
    FP_TO_MEASURE, /* without H.264's deblocking or synthetic grain, and the same on any CPU */
    FP_TO_COUNT,   /* nothing looks at them */
} fp_purpose;

/* For a context that is not open yet. */
void fp_suit_purpose(AVCodecContext *context, fp_purpose purpose);

/* Needs fp_decoder_close even after a failure. */
bool fp_decoder_open(fp_decoder *decoder, const fp_demux *demux, fp_purpose purpose,
                     fp_error *error);

/* NULL asks for the frames still held. Receive every frame before the next send. */
void fp_decoder_send(fp_decoder *decoder, const AVPacket *packet);
bool fp_decoder_receive(fp_decoder *decoder);

/* Gives it what later packets need of one that is passed over: parameter sets, or the encoder's
 * version, which switches on workarounds for its bugs. Any frames that it holds are dropped.
 * H.264's picture is decoded only `with_picture`, and that of other codecs always. */
void fp_decoder_send_headers(fp_decoder *decoder, const AVPacket *packet, bool with_picture);

/* About the latest frame. */
bool fp_decoder_is_key(const fp_decoder *decoder);
bool fp_decoder_is_damaged(const fp_decoder *decoder);

/* Also takes a zeroed one. */
void fp_decoder_close(fp_decoder *decoder);

#endif
