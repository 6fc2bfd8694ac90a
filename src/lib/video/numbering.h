/* The rule by which an index names one picture.
 *
 * Indices are numbered by one count of the video: the one that it was opened with, or the one that
 * agrees with a record. That count is never replaced. A more thorough count may be needed to find
 * the frames, but it serves only as far as it numbers them in the same way. Past that point a call
 * fails with FP_CORRUPT, and its message names the option that counts the video correctly. */
#ifndef FP_VIDEO_NUMBERING_H
#define FP_VIDEO_NUMBERING_H

#include "lib/video/request.h"
#include "lib/video/video.h"

/* As fp_video_count, for a video whose frames are already numbered by `numbering`. */
const fp_count *fp_recount(fp_video *video, const fp_count *numbering, fp_tier least,
                           fp_needs needs, fp_error *error);

/* Gives the request the pictures at its frames, which are numbered by `numbering`. */
bool fp_read_pictures(fp_video *video, const fp_count *numbering, const fp_request *request,
                      fp_error *error);

#endif
