/* Watches a stream's packets for anything that would make their count differ from the frames'. */
#ifndef FP_VIDEO_COUNT_CHECKS_H
#define FP_VIDEO_COUNT_CHECKS_H

#include "lib/codec/codec.h"

/* How much work a count takes, from least to most. */
typedef enum {
    FP_QUICK_SCAN,    /* read the packets as they are stored */
    FP_THOROUGH_SCAN, /* let FFmpeg analyse the streams and parse the packets first */
    FP_DECODE_HEAD,   /* and decode up to the second keyframe */
    FP_DECODE_ALL,
} fp_effort;

typedef struct {
    fp_effort effort;
    const char *reason; /* as part of slow_reason; static */
} fp_demand;

/* As AV_NOPTS_VALUE. */
#define FP_NO_TIME INT64_MIN

/* What a container says of a packet. */
typedef struct {
    int64_t pts, dts, position;
    bool discarded; /* an edit hides it */
    bool corrupt, has_new_extradata;
} fp_packet_marks;

/* How a stream's packets arrive. */
typedef struct {
    bool thorough;        /* FFmpeg has analysed the streams first */
    bool guesses_times;   /* each pts is only the dts */
    bool has_all_times;   /* a packet without a pts is unusual */
    bool may_be_pieces;   /* of pictures, as a broadcast's are until they are parsed */
    bool may_be_joined;   /* a dts that falls means so */
    bool may_have_edits;  /* several, which the demuxer plays one after another */
    int64_t longest_step; /* in ticks a packet; where it may be joined, more is a jump */
    int delay;            /* pictures that the decoder holds back from the start */
} fp_stream_traits;

typedef struct {
    fp_inspector *inspector;
    fp_stream_traits traits;
    int64_t pts;         /* of the latest packet; FP_NO_TIME also where a guess has proved wrong */
    fp_packet_info info; /* of the latest packet */
    bool shown;          /* the latest packet should give a frame */
    bool leading;        /* it is shown before the first keyframe, or comes before it */
    int64_t packets, keys;
    int64_t unedited_packets; /* that no edit hides */
    bool lacks_pts;           /* some shown packet has no presentation time */
    bool gop_is_edited;       /* an edit hides a packet since the latest keyframe */
    bool any_broken;
    bool headers_change;         /* after the first packet */
    int64_t dts_steps, dts_span; /* packets, and the ticks that they took; without jumps */
    int64_t previous_timed_packet;
    bool dts_fell;
    int64_t first_key_pts, latest_pts, previous_pts, previous_dts, previous_position;
    bool any_shown, past_first_references;
    int64_t later_edit_pts; /* of a keyframe at which an MP4 may start another edit */
} fp_packet_checks;

/* The inspector has been started, and stays the caller's. */
void fp_packet_checks_start(fp_packet_checks *checks, fp_inspector *inspector,
                            fp_stream_traits traits);

/* Looks at the next packet, and returns the least effort that can count it. */
fp_demand fp_packet_checks_read(fp_packet_checks *checks, const fp_packet *packet,
                                const fp_packet_marks *marks);

/* After the last packet: why only a decoder can tell how the stream ends, or NULL. */
const char *fp_packet_checks_end(const fp_packet_checks *checks);

#endif
