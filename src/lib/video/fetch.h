/* The pictures at given frame numbers: the ones that a decode from start to end gives there. */
#ifndef FP_VIDEO_FETCH_H
#define FP_VIDEO_FETCH_H

#include "lib/video/request.h"
#include "lib/video/video.h"

/* `count` is the video's. Where the file does not behave as it says, this fails with FP_MISMATCH,
 * and fp_read_pictures tries a more thorough one. That never happens with the count of a decode. */
bool fp_fetch(fp_video *video, const fp_count *count, const fp_request *request, fp_error *error);

/* Gives *pixel the shape of the first picture's pixels, and returns true, where headers settle it.
 * False may also come with the source's `failure` set. */
bool fp_pixel_aspect_from_headers(fp_video *video, const fp_count *count, AVRational *pixel);

#endif
