/* An open video: its bytes, the counts that were made of it, and the decoder that is kept
 * between fetches.
 *
 * Frames are counted by the cheapest of three tiers that is sure of the answer:
 *
 *   index   our own reader of the container, with checks of some packets   count/index.c
 *   scan    libav's demuxer reads every packet, and we parse its headers   count/scan.c
 *   decode  libav decodes every packet                                     count/scan.c
 *
 * Every tier must give the number of frames that a full decode gives. A tier that meets anything
 * it cannot vouch for passes the video on to the next, and its reason becomes `slow_reason`.
 *
 * The result is an fp_count, with the time of every frame. pictures.h uses it to find the
 * picture at a frame index, and decode/preview.h to make one quick pass over all frames. */
#ifndef FP_VIDEO_VIDEO_H
#define FP_VIDEO_VIDEO_H

#include "lib/container/container.h"
#include "lib/io/reader.h"
#include "lib/video/count/count.h"
#include "lib/video/decode/decoder.h"
#include "lib/video/scale/convert.h"

typedef struct {
    fp_count count;
    bool is_done;
} fp_kept_count;

/* Start with a zeroed one. It keeps its memory from video to video. */
struct fp_video {
    int threads; /* the owner may set it above 1, to let fetches use that many */
    fp_source *source;
    /* The source's version and device at fp_video_start. Together they identify its bytes. */
    uint64_t version;
    dev_t device;
    uint64_t generation; /* rises whenever the video starts on other bytes */
    fp_reader reader;
    const fp_container *container; /* NULL until the first bytes are read */

    /* A count for each tier and need that a caller has asked for. A more thorough count must not
     * answer a simpler question, or the answer would depend on who asked before. */
    fp_kept_count counts[FP_BY_DECODE + 1][FP_NEEDS_KEYFRAMES + 1];
    fp_kept_count scanned; /* made by fp_video_scan */
    bool has_index;        /* `index` has counted the video, and is kept for fetching */
    fp_index index;
    fp_index spare_index;     /* later counts read into this one, and leave `index` intact */
    const char *decodable[8]; /* codecs that FFmpeg has a decoder for; NULL after the last */

    /* What earlier fetches have left open, or have found out. */
    fp_playback *playback; /* or NULL */
    fp_converter converter;
    int64_t next_frame; /* the one after the last frame of a fetch with `may_pause`; else 0 */
    bool has_checked_keyframes;
    bool needs_scan;      /* a keyframe brings a new header, so the index alone is not enough */
    bool needs_decode;    /* only a decode can count its frames */
    bool defeats_threads; /* a fetch with threads has given up, so later ones use none */
    double pixel_aspect;  /* of the first frame; 0 until a shape needs it */
};

/* Whether the video was last started on a source with this one's version. */
static inline bool fp_video_has_version(const fp_video *video, const fp_source *source) {
    return source->version == video->version && source->identity.device == video->device;
}

/* Makes `source` the video's bytes. It must stay open and must not move. If it has the same version
 * as the previous source, the video keeps its counts. */
void fp_video_start(fp_video *video, fp_source *source);

/* Counts the frames, by no tier below `least`. `needs` says whether the times and the keyframes
 * must be right too. The count is valid until the video starts on other bytes. NULL on failure. */
const fp_count *fp_video_count(fp_video *video, fp_tier least, fp_needs needs, fp_error *error);

/* The cheapest count that has parsed the headers of every packet. A fetch needs that to be sure
 * that no packet changes how later ones decode. */
const fp_count *fp_video_scan(fp_video *video, fp_error *error);

/* The index through which the count's packets can be read, or NULL where libav must read them. */
static inline const fp_index *fp_video_index_of(const fp_video *video, const fp_count *count) {
    return count->tier == FP_BY_INDEX && video->has_index ? &video->index : NULL;
}

/* Whether the demuxer must be opened as `thorough` to give the same packets as the count saw. */
static inline bool fp_video_needs_parsers(const fp_video *video, const fp_count *count) {
    return count->thorough || video->container->is_broadcast;
}

/* For --strict: fails if the count, which is by a scan or a decode, has found damage. */
bool fp_check_undamaged(const fp_count *count, fp_error *error);

/* The lowest tier that --count and --strict allow together. */
static inline fp_tier fp_least_tier(fp_tier asked, bool strict) {
    return strict && asked < FP_BY_SCAN ? FP_BY_SCAN : asked;
}

/* Whether the file has an audio stream. The video must have been counted. */
bool fp_find_audio(fp_video *video, bool *has_audio, fp_error *error);

/* Fails with FP_BAD_INDEX if the video has no frame with this index. */
bool fp_check_index(const fp_count *count, int64_t index, fp_error *error);

/* The number of pixels in a picture of the decoder that is kept, or 0 without one. */
int64_t fp_video_decoder_area(const fp_video *video);

/* Frees the decoder and the scaler, which hold most of the memory. A later fetch makes new ones. */
void fp_video_free_pictures(fp_video *video);

/* Leaves the source open. */
void fp_video_free(fp_video *video);

#endif
