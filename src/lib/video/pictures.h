/* Reading the pictures at frame indices, so that one index always names the same picture.
 *
 * Indices refer to one count of the video, the `numbering`: the count that the video was opened
 * with, or the one that agrees with a record. It is never replaced. A more thorough count may be
 * needed to find the frames, but it is used only as far as it numbers them in the same way. Past
 * that point a call fails with FP_CORRUPT, and its message names the option that counts the
 * video correctly. */
#ifndef FP_VIDEO_PICTURES_H
#define FP_VIDEO_PICTURES_H

#include "framepick.h"
#include "lib/util/array.h"
#include "lib/video/decode/fetch.h"
#include "lib/video/video.h"

/* As fp_video_count, but it fails if the new count has other frames than `numbering`. */
const fp_count *fp_recount(fp_video *video, const fp_count *numbering, fp_tier least,
                           fp_needs needs, fp_error *error);

/* A count like `numbering` whose times are right. If the packets' timestamps are unreliable, they
 * come from a decode, as for --timestamps. NULL on failure. */
const fp_count *fp_count_with_times(fp_video *video, const fp_count *numbering, fp_error *error);

/* A count that has seen every packet, so that a fault which the index hides cannot shift the
 * frames. That would download all of a remote video, so there it is `numbering` itself, which is
 * trusted until a packet that is decoded contradicts it. NULL on failure. */
const fp_count *fp_scan_if_local(fp_video *video, const fp_count *numbering, fp_error *error);

/* Calls the request's `take` with each of its frames. */
bool fp_read_pictures(fp_video *video, const fp_count *numbering, const fp_request *request,
                      fp_error *error);

/* The width of a pixel of the upright picture, over its height. The first frame's holds for the
 * whole video, and finding it may take a decode of that frame. */
bool fp_find_pixel_aspect(fp_video *video, const fp_count *count, double *aspect, fp_error *error);

/* The width of the picture as it is shown, over its height. It is rounded to six decimals, so that
 * all ways of storing 16:9 give one number. */
double fp_shown_aspect(const fp_video_info *info, double pixel_aspect);

/* Works out the geometry for this video, which is the same for every frame. */
bool fp_resolve_shape(fp_video *video, const fp_count *count, const fp_shape *shape,
                      fp_geometry *geometry, fp_error *error);

/* A record's indices come in any order and may repeat, but a fetch takes rising, distinct
 * frames. This maps between the two: the indices 7, 2, 7 are the frames 2 and 7, and frame 7
 * goes to the positions 0 and 2. Start with a zeroed one. */
typedef struct {
    fp_ints frames; /* rising and distinct, once they are sorted */
    fp_ints places; /* one for each index: its frame and its position, packed into one number */
} fp_wanted;

/* The frame is from 0 to FP_MAX_FRAMES, and the position below FP_MAX_INDICES. */
bool fp_wanted_add(fp_wanted *wanted, int64_t frame, size_t position, fp_error *error);

/* Call it after the last fp_wanted_add. It fills `frames`. */
bool fp_wanted_sort(fp_wanted *wanted, fp_error *error);

/* The range of `places` that hold this frame. */
fp_range fp_wanted_places(const fp_wanted *wanted, int64_t frame);

/* The position among the indices that an element of `places` holds. */
size_t fp_wanted_position(const fp_wanted *wanted, int64_t place);

void fp_wanted_free(fp_wanted *wanted);

#endif
