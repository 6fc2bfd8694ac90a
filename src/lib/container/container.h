/* The container seam: what framepick knows of a format beyond what libav tells it. */
#ifndef FP_CONTAINER_CONTAINER_H
#define FP_CONTAINER_CONTAINER_H

#include "lib/container/index.h"
#include "lib/io/reader.h"

typedef enum {
    FP_END_UNKNOWN,
    FP_END_WHOLE,   /* the file is as long as its own sizes promise */
    FP_END_CUT,     /* it is shorter */
    FP_END_DAMAGED, /* it is not cut, but its structure breaks on the way */
} fp_ending;

/* `detect` gets at least this many bytes. */
enum { FP_SHORTEST_HEAD = 12 };

/* NAME.c defines `const fp_container fp_NAME_container`, and has a line in registry.mk. All but
 * `detect` is optional. */
typedef struct {
    bool (*detect)(fp_bytes head);

    /* Fills an empty index, or declines anything that it does not fully understand. libav then
     * takes the file. Where memory runs out, it sets the source's `failure`. */
    bool (*read_index)(fp_reader *reader, fp_index *index);
    /* With `read_index`, where opening the file would make libav read a large index too: a small
     * file with the same video stream, and no packets. False where memory has run out. */
    bool (*copy_header)(fp_reader *reader, fp_byte_array *header);

    /* What libav passes over without a word. */
    fp_ending (*check_ending)(fp_reader *reader);
    bool (*is_encrypted)(fp_reader *reader);
    /* Of bytes that the demuxer has just read, from `position` on. */
    bool (*is_intact)(fp_bytes head, int64_t position, fp_bytes bytes);
    /* Walks the whole file, to find what the demuxer mentions only in its log. It is used where
     * that is not captured. */
    fp_ending (*check_structure)(fp_reader *reader);

    /* For messages about codecs that FFmpeg does not know: the name that the file gives its video's
     * codec, and the video codec that a stream's tag stands for, or NULL. */
    fp_text (*find_codec_name)(fp_bytes head);
    const char *(*name_video_tag)(unsigned tag);
    unsigned encrypted_tag; /* of a stream whose video is encrypted */

    /* How FFmpeg's demuxer behaves. */
    const char *demuxer;        /* its name; without one, FFmpeg probes */
    bool may_escape_detect;     /* so any file that probing gives this demuxer counts as one */
    bool describes_streams;     /* its header gives them and their timing, without analysis */
    bool reads_packets_on_open; /* else what it complains of then costs no frame */
    bool seeks_exactly;         /* to a keyframe's time */
    bool has_edits;             /* which hide packets; a stream's nb_frames counts them all */
    bool lists_packets;         /* its index, once it is open, has an entry for each one */
    bool has_decode_times_only; /* so presentation times have to be derived */
    /* A broadcast's: streams may appear on the way, packets have no stored size and need not be
     * whole pictures, and there is a 90 kHz clock in place of a stated rate. */
    bool is_broadcast;
} fp_container;

/* Of a file that starts with these bytes; fp_other_container where none detects it. */
const fp_container *fp_container_of(fp_bytes head);

/* The same, of a file that FFmpeg has probed, by the demuxer's names with commas between them. */
const fp_container *fp_container_of_demuxer(const char *names);

/* It leaves everything to libav. */
extern const fp_container fp_other_container;

static inline fp_ending fp_container_ending(const fp_container *container, fp_reader *reader) {
    return container->check_ending ? container->check_ending(reader) : FP_END_UNKNOWN;
}

#endif
