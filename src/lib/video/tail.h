/* The end of a file that was cut inside a packet: a decode of the last GOP alone tells whether that
 * packet still gives a frame. */
#ifndef FP_VIDEO_TAIL_H
#define FP_VIDEO_TAIL_H

#include "lib/container/libav/demux.h"
#include "lib/video/packet_checks.h"

typedef struct {
    AVPacket *packet;
    bool is_shown, is_key;
} fp_kept_packet;

/* Start with `is_wanted` set for a file that is cut, and the rest zeroed. It holds the stream's
 * first packet, for its headers, and those from a late keyframe on. */
typedef struct {
    fp_kept_packet *at;
    size_t count, capacity;
    size_t last_key, bytes;
    AVPacket *first;
    bool is_wanted; /* until it loses track */
} fp_tail;

/* Takes the demuxer's latest packet, which the checks have just found sound. */
void fp_tail_note(fp_tail *tail, const fp_demux *demux, const fp_packet_checks *checks);

typedef struct {
    bool is_shown, is_key, is_damaged, is_refused;
} fp_tail_findings;

/* For the demuxer's latest packet, which is cut. False where only a decode of the whole file can
 * tell. */
bool fp_tail_decode(const fp_tail *tail, const fp_demux *demux, const fp_packet_checks *checks,
                    fp_tail_findings *found);

void fp_tail_free(fp_tail *tail);

#endif
