/* What a packet's headers say about its picture, without decoding it and without libav.
 *
 * A packet usually gives one frame, but not always: it may hold only parameter sets, a hidden
 * frame, or a picture whose references were cut away. An fp_inspector parses the packets of one
 * stream in decoding order, and describes each in an fp_packet_info. Wherever it cannot be sure
 * what FFmpeg's decoder would do, it sets `needs_decode`.
 *
 * Each codec is an fp_codec, in a file of its own or of its family. */
#ifndef FP_CODEC_CODEC_H
#define FP_CODEC_CODEC_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "lib/util/bytes.h"

typedef struct {
    fp_bytes bytes;
    size_t full_size; /* larger than bytes.size where only the packet's start was read */
    bool marked_key;  /* by the container */
    /* Optional: reads a part of the packet beyond `bytes`. It is valid until the next call. */
    fp_bytes (*read)(void *context, size_t offset, size_t size);
    void *context;
} fp_packet;

/* With `read`, `bytes` holds at least this much of the packet. */
enum { FP_PACKET_HEAD = 64 };

/* How many bytes of the packet can be read. */
static inline size_t fp_packet_reach(const fp_packet *packet) {
    return packet->read ? packet->full_size : packet->bytes.size;
}

/* Up to `size` bytes from `offset` on, valid until the next call. */
static inline fp_bytes fp_packet_part(const fp_packet *packet, size_t offset, size_t size) {
    size_t reach = fp_packet_reach(packet);
    if (offset >= reach)
        return (fp_bytes){packet->bytes.data, 0};
    size = FP_MIN(size, reach - offset);
    if (packet->read && offset + size > packet->bytes.size)
        return packet->read(packet->context, offset, size);
    return (fp_bytes){packet->bytes.data + offset, size};
}

typedef struct {
    int count;         /* pictures that start in the packet */
    int direction;     /* shown after (1) or before (-1) the previous picture; 0 if unknown */
    bool needs_decode; /* only a decoder can tell whether it gives a frame */
    bool broken;       /* the lengths of its units do not fit it; implies `needs_decode` */
    bool hidden;       /* decoded, but never shown */
    bool key;          /* decoding can start here, for the pictures shown from here on */
    bool closed;       /* a keyframe, and no later packet refers to anything before it */
    bool disposable;   /* no other picture refers to it */

    bool new_headers;   /* it changes a header, such as a parameter set, that later packets need */
    bool empty;         /* it is sound, but has only headers or markers; implies `hidden` */
    bool out_of_turn;   /* packed MPEG-4: pictures are stored in other packets than their times */
    bool shows_earlier; /* VP9: it shows a picture that an earlier packet decoded */
    bool may_repeat;    /* as the last packet, it makes some decoders show a picture again */
    bool has_markers;   /* H.264 and HEVC: it has parameter sets, SEI, delimiters or filler */
    bool has_slices;    /* H.264 and HEVC: it has any other NAL unit */
    /* If above 0, the decoder drops the picture unless it holds back this many, which is more
     * than the stream has told it to. */
    int needed_delay;
} fp_packet_info;

/* What is kept of a sequence parameter set of H.264 or HEVC. */
typedef struct {
    bool present, frames_only, separate_planes;
    bool states_delay;
    bool square_pixels; /* H.264 only: it states square pixels, or no aspect at all */
    uint8_t order_type, order_bits, frame_number_bits, highest_layer, delay;
    int width, height;
    uint32_t hash;
} fp_sps;

/* What is kept of a picture parameter set. */
typedef struct {
    bool present, has_output_flag;
    uint8_t sps, extra_bits;
    uint32_t hash;
} fp_pps;

/* What an AV1 sequence header says about the layout of frame headers. */
typedef struct {
    bool still, times_frames, chooses_screen_tools, has_screen_tools, chooses_integer_motion;
    uint8_t time_bits, frame_id_bits;
} fp_av1_sequence;

/* What an MPEG-4 decoder knows of its stream. Times are in the layer's ticks. */
typedef struct {
    uint32_t ticks_a_second;
    unsigned tick_bits;
    bool may_lack_delay, is_interlaced;
    bool is_packed, names_encoder;
    int anchors; /* the I and P pictures so far, counted up to 2 */
    int64_t seconds, seconds_before, anchor_time, anchor_gap, frame_ticks;
    /* The start of a packed picture, which is decoded in the next packet's turn. */
    uint8_t packed[16];
    size_t packed_size;
} fp_mpeg4_stream;

enum { FP_MOST_DELAY = 16 };

/* The highest times, or picture order counts, so far. Start with a zeroed one. */
typedef struct {
    int64_t highest[FP_MOST_DELAY]; /* falling */
    int count;
} fp_reorder_window;

/* Adds a picture, and returns how many of the earlier ones are shown after it. */
int fp_reorder_window_add(fp_reorder_window *window, int64_t time);

/* Follows the picture order count, to find where references were cut away. */
typedef struct {
    bool started, leading;
    int64_t anchor, previous, highest, step;
    int64_t key, before_key, missing; /* used while an open keyframe's leading pictures arrive */
    fp_reorder_window window;
    int depth;     /* how many earlier pictures are shown after the latest */
    uint64_t seen; /* bit n is set if a picture had the count `highest` - n */
    bool repeats;  /* the latest picture's count was in `seen` already */
} fp_picture_order;

typedef enum { FP_NEVER_REORDERS, FP_MAY_REORDER, FP_REORDERS } fp_reordering;

typedef struct fp_codec fp_codec;

/* What the headers of one stream have said so far. */
typedef struct {
    const fp_codec *codec;
    int width, height; /* of the first picture; 0 until its headers give them */
    bool size_changes, hdr;
    bool needs_scan;          /* the headers allow fields or withheld pictures */
    bool needs_every_picture; /* pixels depend even on pictures that they do not refer to */
    fp_reordering reordering;
    /* The size of all parameter sets of H.264 or HEVC so far, each with its length prefix. */
    size_t parameter_set_bytes;
    unsigned headers_changed; /* how often; a header's first version counts too */

    /* Only the codecs use the rest. */
    bool has_sequence, previous_was_b;
    bool restarts; /* a decoder will start afresh at the next picture */
    int sequence_width, sequence_height;
    uint32_t hashes[16]; /* of the latest header of each kind */
    fp_av1_sequence av1;
    fp_mpeg4_stream mpeg4;
    int nal_length_size; /* the bytes of a NAL unit's length; 0 with start codes */
    int delay;           /* pictures that an H.264 decoder has learnt to hold back */
    uint8_t active_sps;
    bool knows_frame_number;    /* H.264: a picture has been read */
    uint32_t next_frame_number; /* the next frame_num, unless references are missing */
    fp_picture_order order;
    fp_sps sps[32];
    fp_pps pps[256];
} fp_inspector;

struct fp_codec {
    const char *name;                                               /* FFmpeg's */
    void (*configure)(fp_inspector *inspector, fp_bytes extradata); /* optional */
    void (*inspect)(fp_inspector *inspector, const fp_packet *packet, fp_packet_info *info);
    /* Its decoder drops every frame that an edit list hides. Other decoders let some through. */
    bool obeys_edits;
    bool shows_in_order; /* its packets are never reordered */
    bool hides_packets;  /* even ordinary streams may have packets that give no frame */
};

/* Every codec whose frames can be counted without decoding, then NULL. */
extern const fp_codec *const fp_codecs[];
extern const fp_codec fp_h264, fp_hevc, fp_av1, fp_vp8, fp_vp9, fp_mpeg1, fp_mpeg2, fp_mpeg4,
    fp_h263, fp_flv1, fp_mjpeg, fp_prores;

/* `codec_name` is FFmpeg's. For a codec that is not in fp_codecs, every packet needs a decode. */
void fp_inspector_start(fp_inspector *inspector, const char *codec_name, fp_bytes extradata);

/* Describes the stream's next packet, which must not be empty. */
void fp_inspect(fp_inspector *inspector, const fp_packet *packet, fp_packet_info *info);

/* Whether the parameter sets so far prove that a decoder will give square pixels. */
bool fp_inspector_has_square_pixels(const fp_inspector *inspector);

/* Whether a transfer function of ITU-T H.273, whose numbers FFmpeg shares, is PQ or HLG. */
static inline bool fp_transfer_is_hdr(unsigned transfer) {
    enum { PQ = 16, HLG = 18 };
    return transfer == PQ || transfer == HLG;
}

/* For the codecs: notes the size of a picture. */
void fp_note_size(fp_inspector *inspector, int width, int height);

/* For the codecs: notes a header that later packets depend on. *hash is that of the previous
 * header of its kind, and is updated. Returns whether the two differ. */
bool fp_note_header(fp_inspector *inspector, uint32_t *hash, fp_bytes header);

#endif
