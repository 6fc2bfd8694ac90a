/* The open video: what it holds, from the cheapest tier of counting that is sure. */
#ifndef FP_VIDEO_VIDEO_H
#define FP_VIDEO_VIDEO_H

#include "lib/container/container.h"
#include "lib/io/reader.h"
#include "lib/video/count/count.h"
#include "lib/video/decode/decoder.h"

typedef struct {
    fp_count count;
    bool is_done;
} fp_kept_count;

/* Start with a zeroed one. It keeps its memory from video to video. */
struct fp_video {
    fp_source *source;
    uint64_t version; /* the source's, when it was started */
    dev_t device;     /* likewise: a version tells files apart only on one */
    fp_reader reader;
    const fp_container *container;          /* NULL until its first bytes are read */
    fp_index index, spare_index;            /* the second is for later counts */
    bool has_index;                         /* its entries are whole */
    fp_pictures *pictures;                  /* what fetching keeps open; NULL for nothing */
    uint64_t turns;                         /* how often it has turned to other bytes */
    int64_t next_frame;                     /* after the last of a fetch that may pause; else 0 */
    bool has_checked_keyframes, needs_scan; /* the second: a keyframe brings a new header */
    bool needs_decode;        /* a fetch has found that only a decode can count its frames */
    double pixel_aspect;      /* of the first frame; 0 until a shape needs it */
    const char *decodable[8]; /* codecs whose decoder was found; NULL after the last */

    /* By what was asked. A count that was more thorough than a caller asks for must not answer it:
     * the answer would depend on who asked before. */
    fp_kept_count counts[FP_BY_DECODE + 1][FP_NEEDS_KEYFRAMES + 1], scanned;
};

/* Turns to a source, which must stay open and in its place. Where it has the same version as the
 * last one, the video keeps what was counted. */
void fp_video_start(fp_video *video, fp_source *source);

/* With no tier below `least`. The timeline can be trusted as far as `needs` asks. The count lasts
 * until the video turns to other bytes. */
const fp_count *fp_video_count(fp_video *video, fp_tier least, fp_needs needs, fp_error *error);

/* The cheapest count that has seen every packet's headers, as fetching needs to be sure. */
const fp_count *fp_video_scan(fp_video *video, fp_error *error);

/* The index by which a count's packets can be read, or NULL. */
static inline const fp_index *fp_video_index_of(const fp_video *video, const fp_count *count) {
    return count->tier == FP_BY_INDEX && video->has_index ? &video->index : NULL;
}

/* Whether libav's packets are those of the count only after a thorough open. */
static inline bool fp_video_needs_parsers(const fp_video *video, const fp_count *count) {
    return count->thorough || video->container->is_broadcast;
}

/* What --strict adds to a count by a scan at least: fails if the video is damaged. */
bool fp_check_undamaged(const fp_count *count, fp_error *error);

/* The tier that --count and --strict come to. */
static inline fp_tier fp_least_tier(fp_tier asked, bool strict) {
    return strict && asked < FP_BY_SCAN ? FP_BY_SCAN : asked;
}

/* Whether a frame number is one of the count's. */
bool fp_check_index(const fp_count *count, int64_t index, fp_error *error);

/* Leaves the source open. */
void fp_video_free(fp_video *video);

#endif
