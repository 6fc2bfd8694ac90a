/* The open video: what it holds, from the cheapest tier of counting that is sure. */
#ifndef FP_VIDEO_VIDEO_H
#define FP_VIDEO_VIDEO_H

#include "lib/container/container.h"
#include "lib/container/index.h"
#include "lib/io/reader.h"
#include "lib/video/count.h"

/* Start with a zeroed one. It keeps its memory from video to video. */
struct fp_video {
    fp_source *source;
    fp_reader reader;
    const fp_container *container; /* NULL until its first bytes are read */
    fp_index index;
    const char *decodable; /* the codec whose decoder was last looked for, and found */

    /* By what was asked. A count that was more thorough than a caller asks for must not answer it:
     * the answer would depend on who asked before. */
    struct {
        fp_count count;
        bool is_done;
    } counts[FP_BY_DECODE + 1][FP_NEEDS_KEYFRAMES + 1];
};

/* Turns to another video, whose source must stay open and in its place. */
void fp_video_start(fp_video *video, fp_source *source);

/* Goes on with the same bytes, opened again, and keeps what was counted. */
void fp_video_continue(fp_video *video, fp_source *source);

/* With no tier below `least`. The timeline can be trusted as far as `needs` asks. The count lasts
 * until the next fp_video_start. */
const fp_count *fp_video_count(fp_video *video, fp_tier least, fp_needs needs, fp_error *error);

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
