/* Decoding, in two layers.
 *
 * An fp_decoder is libavcodec's decoder for a demuxer's stream. It carries on past errors. Once
 * memory has run out, it gives no more frames.
 *
 * An fp_playback joins a decoder to a supply of packets, which come through our own index where
 * there is one, and otherwise from libav. fetch.h and preview.h drive one. */
#ifndef FP_VIDEO_DECODE_DECODER_H
#define FP_VIDEO_DECODE_DECODER_H

#include "lib/container/container.h"
#include "lib/container/demux.h"
#include "lib/video/count/count.h"

typedef struct {
    const fp_demux *demux;
    AVCodecContext *context;
    AVFrame *frame;            /* the latest one received */
    int errors;                /* since the latest packet was sent */
    atomic_bool has_concealed; /* a strict decoder has logged that it made up pixels */
} fp_decoder;

typedef enum {
    FP_TO_SHOW,    /* the pictures that FFmpeg gives by default */
    FP_TO_MEASURE, /* without H.264's deblocking or synthetic grain, and the same on any CPU */
    FP_TO_COUNT,   /* the pixels are not used */
} fp_purpose;

/* Sets the options for a purpose, on a context that is not open yet. */
void fp_set_decoder_purpose(AVCodecContext *context, fp_purpose purpose);

/* Opens one that runs on the calling thread. It needs fp_decoder_close even after a failure. */
bool fp_decoder_open(fp_decoder *decoder, const fp_demux *demux, fp_purpose purpose,
                     fp_error *error);

/* Opens one to show pictures, which also counts as errors the faults that FFmpeg usually passes
 * over. With more than one thread, a packet's error may come as late as the drain. It must not
 * move. */
bool fp_decoder_open_strict(fp_decoder *decoder, const fp_demux *demux, int threads,
                            fp_error *error);

/* A NULL packet drains the decoder. Receive every frame before the next send. */
void fp_decoder_send(fp_decoder *decoder, const AVPacket *packet);
bool fp_decoder_receive(fp_decoder *decoder);

/* For a packet that is skipped: gives the decoder what later packets need from it, such as
 * parameter sets, or the encoder's version, which switches on workarounds for its bugs. Any
 * frames that the decoder holds are dropped. An H.264 picture is decoded only `with_picture`.
 * Other codecs always decode theirs. */
void fp_decoder_send_headers(fp_decoder *decoder, const AVPacket *packet, bool with_picture);

/* About the latest frame. */
bool fp_decoder_is_key(const fp_decoder *decoder);
bool fp_decoder_is_damaged(const fp_decoder *decoder);

/* Also accepts a zeroed decoder. */
void fp_decoder_close(fp_decoder *decoder);

/* How far a decoder has come through the stream, so that a later fetch can resume there. It is
 * zeroed while the decoder holds nothing. */
typedef struct {
    const fp_count *count; /* the count of the fetch that has paused here; else NULL */
    bool is_counting;      /* frames are identified by counting them, and not by their times */
    bool has_ended;        /* the decoder has been drained */
    int64_t frames_given;  /* with `is_counting`: the frames decoded so far */
    int64_t start_time;    /* without it: pictures shown before this cannot be decoded */
} fp_playback_position;

typedef struct {
    fp_demux demux; /* its `packet` is the latest one, even if the index supplied it */
    fp_decoder decoder;
    fp_inspector inspector;
    fp_packet_info info;        /* of the latest packet */
    bool has_first_headers;     /* the decoder has had the stream's first packet */
    bool headers_await_picture; /* the decoder has had new headers, and no picture since */
    fp_playback_position position;

    /* With an index, libav only describes the stream, perhaps from a short copy of the header. */
    const fp_index *index;
    fp_reader *reader;
    size_t next_entry;
    int64_t read_until; /* the end of the bytes that will soon be wanted */
    fp_byte_array header;
    fp_source header_source;
    fp_reader header_reader;
} fp_playback;

/* `index` may be NULL. `thorough` is passed to fp_demux_open. NULL on failure. */
fp_playback *fp_playback_open(fp_reader *reader, const fp_container *container,
                              const fp_index *index, bool thorough, fp_purpose purpose,
                              fp_error *error);

/* Reads the next packet. False at the end, or with the source's `failure` set. */
bool fp_playback_next(fp_playback *playback);

/* With an index: makes `entry` the next packet. The entries up to `last` may be read ahead. */
void fp_playback_go_to(fp_playback *playback, size_t entry, size_t last);

/* Sets *playback to NULL, and does nothing if it is NULL already. */
void fp_playback_close(fp_playback **playback);

#endif
