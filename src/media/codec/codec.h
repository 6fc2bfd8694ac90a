/* What a packet's headers say about its picture, without decoding it. No libav in here. */
#ifndef FP_MEDIA_CODEC_CODEC_H
#define FP_MEDIA_CODEC_CODEC_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    const uint8_t *data;
    size_t size;
} fp_bytes;

typedef struct {
    fp_bytes bytes;
    size_t full_size; /* larger than bytes.size where only the packet's start was read */
    bool marked_key;  /* by the container */
} fp_packet;

typedef struct {
    int count;       /* pictures that start in the packet */
    int direction;   /* shown after (1) or before (-1) the previous packet's picture; 0: unknown */
    bool odd;        /* only a decoder can tell what comes of it */
    bool hidden;     /* decoded, but never shown */
    bool key;        /* decoding can start here, for what is shown from here on */
    bool closed;     /* a key that no later packet reaches behind */
    bool disposable; /* no other picture refers to it */
} fp_picture;

/* What the headers keep of an H.264 or HEVC parameter set. */
typedef struct {
    bool present, frames_only, separate_planes;
    uint8_t order_type, order_bits, frame_number_bits, highest_layer;
} fp_sps;

typedef struct {
    bool present, has_output_flag;
    uint8_t sps, extra_bits;
} fp_pps;

/* Follows the picture order count, to find where references were cut away. */
typedef struct {
    bool started, leading;
    int64_t anchor, previous, highest, step;
    int64_t key, before_key, missing; /* while the pictures that lead an open keyframe arrive */
} fp_order;

typedef enum { FP_NEVER_REORDERS, FP_MAY_REORDER, FP_REORDERS } fp_reordering;

typedef struct fp_codec fp_codec;

/* What earlier headers of one stream have said. */
typedef struct {
    const fp_codec *codec;
    int width, height; /* 0 until a header gives them */
    bool needs_scan;   /* the headers allow pictures that an index cannot show */
    fp_reordering reordering;
    bool has_sequence, previous_was_b;
    int nal_length_size; /* 0: start codes */
    fp_order order;
    fp_sps sps[32];
    fp_pps pps[256];
} fp_inspector;

struct fp_codec {
    const char *name;                                               /* FFmpeg's */
    void (*configure)(fp_inspector *inspector, fp_bytes extradata); /* optional */
    void (*inspect)(fp_inspector *inspector, const fp_packet *packet, fp_picture *picture);
    /* Its decoder drops every frame that an edit list hides. Others let some of them through. */
    bool obeys_edits;
};

/* Every codec whose frames can be counted without decoding, then NULL. */
extern const fp_codec *const fp_codecs[];
extern const fp_codec fp_h264, fp_hevc, fp_av1, fp_vp8, fp_vp9, fp_mpeg1, fp_mpeg2, fp_mpeg4,
    fp_h263;

/* With any other codec, every picture is odd. */
void fp_inspector_start(fp_inspector *inspector, const char *codec_name, fp_bytes extradata);

/* The packet must not be empty. */
fp_picture fp_inspect(fp_inspector *inspector, const fp_packet *packet);

#endif
