/* The rule by which an index names one picture.
 *
 * Indices are numbered by one count of the video: the one that it was opened with, or the one that
 * agrees with a record. That count is never replaced. A more thorough count may be needed to find
 * the frames, but it serves only as far as it numbers them in the same way. Past that point a call
 * fails with FP_CORRUPT, and its message names the option that counts the video correctly. */
#ifndef FP_VIDEO_PICTURES_H
#define FP_VIDEO_PICTURES_H

#include "framepick.h"
#include "lib/util/array.h"
#include "lib/video/decode/fetch.h"
#include "lib/video/video.h"

/* As fp_video_count, for a video whose frames are already numbered by `numbering`. */
const fp_count *fp_recount(fp_video *video, const fp_count *numbering, fp_tier least,
                           fp_needs needs, fp_error *error);

/* Gives the request the pictures at its frames, which are numbered by `numbering`. */
bool fp_read_pictures(fp_video *video, const fp_count *numbering, const fp_request *request,
                      fp_error *error);

/* The size that a shape gives one video's pictures. It is the same for every frame. */

/* Gives *exact the upright width and height that `shape` scales to, and its crop. For a short side,
 * that may take a decode of the first frame, whose pixel aspect stands for the whole video. */
bool fp_resolve_shape(fp_video *video, const fp_count *count, const fp_shape *shape,
                      fp_shape *exact, fp_error *error);

/* A record's indices, in any order and with repeats, as the rising frames that fetching takes. */

/* Start with a zeroed one. */
typedef struct {
    fp_ints frames; /* rising and distinct, once they are sorted */
    fp_ints places; /* a frame and its position among the indices in each */
} fp_wanted;

/* The frame is from 0 to FP_MAX_FRAMES, and the position below FP_MAX_INDICES. */
bool fp_wanted_add(fp_wanted *wanted, int64_t frame, size_t position, fp_error *error);

/* After the last one is added. */
bool fp_wanted_sort(fp_wanted *wanted, fp_error *error);

/* Which of the places are a frame's. */
fp_range fp_wanted_places(const fp_wanted *wanted, int64_t frame);

size_t fp_wanted_position(const fp_wanted *wanted, int64_t place);

void fp_wanted_free(fp_wanted *wanted);

#endif
