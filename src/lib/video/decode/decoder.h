/* libavcodec's decoder for a demuxer's stream, on one thread, carrying on past errors.
 * Once memory has run out, it gives no more frames. */
#ifndef FP_VIDEO_DECODE_DECODER_H
#define FP_VIDEO_DECODE_DECODER_H

#include "lib/container/container.h"
#include "lib/container/demux.h"
#include "lib/video/count/count.h"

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

/* A video's packets and its decoder, open for fetching. The packets come by our own index where
 * there is one, and else from libav. */

/* How far a decoder has come through the stream. It is zeroed while the decoder holds nothing. */
typedef struct {
    const fp_count *count; /* that a fetch went by, once it has paused here */
    bool is_counting;      /* its frames are known by their number, and not by their times */
    bool has_ended;        /* it has been asked for the frames that it still holds */
    int64_t frames_given;  /* where it is counting */
    int64_t start_time;    /* where it is not: pictures shown before this cannot be decoded */
} fp_progress;

typedef struct {
    fp_demux demux; /* its packet is the latest one, whoever read it */
    fp_decoder decoder;
    fp_inspector inspector;
    fp_packet_info info;        /* of the latest packet */
    bool has_first_headers;     /* the decoder has had the stream's first packet */
    bool headers_await_picture; /* it has had new headers, and no picture since */
    fp_progress progress;

    /* With an index, libav only describes the stream, and perhaps from a copy of the header. */
    const fp_index *index;
    fp_reader *reader;
    size_t next_entry;
    int64_t read_until; /* the end of the bytes that will soon be wanted */
    fp_byte_array header;
    fp_source header_source;
    fp_reader header_reader;
} fp_pictures;

/* Without an index, `thorough` is as for fp_demux_open. */
fp_pictures *fp_pictures_open(fp_reader *reader, const fp_container *container,
                              const fp_index *index, bool thorough, fp_purpose purpose,
                              fp_error *error);

/* Reads the next packet. False at the end, or with the source's `failure` set. */
bool fp_pictures_next(fp_pictures *pictures);

/* With an index: makes an entry the next one. Those up to `last` are likely to follow. */
void fp_pictures_go_to(fp_pictures *pictures, size_t entry, size_t last);

/* Also takes NULL, and leaves that. */
void fp_pictures_close(fp_pictures **pictures);

#endif
