/* Checks each packet of a stream for anything that could make the number of packets differ from
 * the number of decoded frames. The index tier and the scan tier share these checks. */
#ifndef FP_VIDEO_COUNT_CHECKS_H
#define FP_VIDEO_COUNT_CHECKS_H

#include "lib/codec/codec.h"

/* How much work a count takes, from least to most. */
typedef enum {
    FP_QUICK_SCAN,    /* read the packets as they are stored */
    FP_THOROUGH_SCAN, /* let FFmpeg analyse the streams and parse the packets first */
    FP_DECODE_HEAD,   /* also decode, up to the second keyframe */
    FP_DECODE_ALL,
} fp_effort;

/* The least effort that a packet requires, and why. */
typedef struct {
    fp_effort effort;
    const char *reason; /* becomes part of slow_reason; static */
} fp_demand;

/* The same value as AV_NOPTS_VALUE. */
#define FP_NO_TIME INT64_MIN

/* What a container says of a packet. */
typedef struct {
    int64_t pts, dts, position;
    bool discarded; /* an edit list hides it */
    bool corrupt, has_new_extradata;
} fp_packet_marks;

/* What can be expected of the packets of this container and demuxer. */
typedef struct {
    bool thorough;        /* FFmpeg has analysed the streams first */
    bool guesses_times;   /* the container stores no pts, so each is a copy of the dts */
    bool has_all_times;   /* a packet without a pts is unusual */
    bool may_be_pieces;   /* a packet may be part of a picture, as in unparsed MPEG-TS */
    bool may_be_joined;   /* a falling dts means that two streams were joined */
    bool may_have_edits;  /* it may have several edits, which the demuxer plays in turn */
    int64_t longest_step; /* with `may_be_joined`: more ticks a packet are a jump */
    int delay;            /* pictures that the decoder holds back from the start */
} fp_stream_traits;

typedef struct {
    fp_inspector *inspector;
    fp_stream_traits traits;

    /* About the latest packet. */
    int64_t pts; /* FP_NO_TIME also where it is a copy of the dts, and pictures are reordered */
    fp_packet_info info;
    bool shown;   /* it should give a frame */
    bool leading; /* it is stored or shown before the first keyframe */

    /* About all packets so far. */
    int64_t packets, keys;
    int64_t unedited_packets; /* that no edit list hides */
    bool any_shown, any_broken;
    bool lacks_pts;      /* some shown packet has no presentation time */
    bool headers_change; /* after the first packet */
    bool dts_fell;
    int64_t dts_steps, dts_span; /* packets, and the ticks that they took, without the jumps */

    /* What the checks remember from packet to packet. */
    int64_t first_key_pts, latest_pts, previous_pts, previous_dts, previous_position;
    int64_t previous_timed_packet; /* the number of the packet that had `previous_dts` */
    bool gop_is_edited;            /* an edit list hides a packet since the latest keyframe */
    bool past_first_references;    /* the first keyframe's leading pictures are over */
    int64_t later_edit_pts;        /* of a keyframe at which an MP4 may start another edit */
} fp_packet_checks;

/* The inspector must have been started. The caller keeps owning it. */
void fp_packet_checks_start(fp_packet_checks *checks, fp_inspector *inspector,
                            fp_stream_traits traits);

/* Checks the next packet, and returns the least effort that can count it. */
fp_demand fp_packet_checks_read(fp_packet_checks *checks, const fp_packet *packet,
                                const fp_packet_marks *marks);

/* After the last packet: the reason why only a decoder can tell how the stream ends, or NULL. */
const char *fp_packet_checks_end(const fp_packet_checks *checks);

#endif
