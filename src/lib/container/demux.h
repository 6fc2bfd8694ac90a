/* Reads any container with libavformat, from an fp_source. The best video stream is chosen, and
 * the others are discarded. */
#ifndef FP_CONTAINER_DEMUX_H
#define FP_CONTAINER_DEMUX_H

#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>
#include <stdatomic.h>

#include "lib/container/container.h"
#include "lib/util/error.h"
#include "lib/util/text.h"

#define FP_NO_DECODER "this FFmpeg has no decoder for its codec (%s)"
#define FP_ENCRYPTED "it is encrypted"

/* Both are 0 unless the transfer function is one of HDR. */
typedef struct {
    enum AVColorTransferCharacteristic transfer;
    enum AVColorPrimaries primaries;
} fp_hdr_tags;

typedef struct {
    fp_reader *reader;
    fp_source *source; /* the reader's */
    const fp_container *container;
    int64_t position;

    int64_t indexed_packets; /* how many packets the container's index lists for the stream */
    AVIOContext *io;
    AVFormatContext *format;
    AVStream *stream;
    AVPacket *packet; /* the latest one read */
    /* avformat_find_stream_info has run. It decodes, so it costs more than the rest together. */
    bool thorough;
    bool unparsed;      /* packets come as they are stored, with no times made up */
    bool is_weak_guess; /* only a weak guess says that this is a media file */
    fp_hdr_tags hdr;    /* as the container states it; the analysis may overwrite that */
    bool met_damage;    /* the demuxer skipped something, or gave up, before the end of the file */
    bool ran_out;       /* the demuxer wanted more bytes than the file has */
    bool log_means_damage; /* a logged error now sets `met_damage` or `ran_out` */
    bool log_is_captured;  /* the application has called fp_capture_ffmpeg_log */
} fp_demux;

/* Has *has_concealed set when the decoder, which is not open yet, logs that it has made up pixels.
 * That works only while the log is captured. It takes the context's `opaque` and `get_format`. */
void fp_watch_for_concealment(AVCodecContext *context, atomic_bool *has_concealed);

/* Call it after any work of libav's on the file. If memory has run out, it sets the source's
 * `failure`. `pixels` is the area of the decoder's pictures, or 0 without a decoder. */
void fp_demux_check_memory(const fp_demux *demux, int64_t pixels);

/* `thorough` runs FFmpeg's analysis of the streams, which also runs if the container's header
 * does not say enough. The fp_demux must not move, and needs fp_demux_close even after a
 * failure. */
bool fp_demux_open(fp_demux *demux, fp_reader *reader, const fp_container *container, bool thorough,
                   fp_error *error);

/* Reads the stream's next packet that is not empty. */
bool fp_demux_next(fp_demux *demux);

/* The number of video streams, without cover art. */
int fp_demux_count_videos(const fp_demux *demux);

/* The stream's side data of a type, if it has at least `size` bytes of it. */
const void *fp_demux_side_data(const fp_demux *demux, enum AVPacketSideDataType type, size_t size);

/* The average rate that FFmpeg states for the stream, or zero. */
fp_ratio fp_demux_stated_rate(const fp_demux *demux);

void fp_demux_start_inspector(const fp_demux *demux, fp_inspector *inspector);

/* The latest packet, in the form that an inspector takes. */
static inline fp_packet fp_demux_packet(const fp_demux *demux) {
    const AVPacket *packet = demux->packet;
    size_t size = (size_t)packet->size;
    return (fp_packet){.bytes = {packet->data, size},
                       .full_size = size,
                       .marked_key = packet->flags & AV_PKT_FLAG_KEY};
}

/* Whether each packet's pts is only a copy of its dts. */
static inline bool fp_demux_guesses_times(const fp_demux *demux) {
    return demux->unparsed && demux->container->has_decode_times_only;
}

void fp_demux_close(fp_demux *demux);

/* Fails if this FFmpeg has no decoder for the codec of that name. */
bool fp_check_codec(const char *name, fp_error *error);

/* Fails where the demuxer's stream is encrypted or has no decoder. */
bool fp_check_stream(const fp_demux *demux, fp_error *error);

bool fp_is_animated_webp(fp_text head);

#endif
