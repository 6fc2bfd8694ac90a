/* Fetches the pictures that a decode from start to end would give at certain frame numbers,
 * while decoding as little as it can. There are four strategies:
 *
 *   threads    skipping, with the decoding handed to other threads
 *   skipping   decodes only the frames' GOPs, and in them only the pictures that are needed
 *   streaming  decodes on from the previous request, for a caller that reads in order
 *   counting   decodes from the start and counts the frames, which is slow but always right
 *
 * The first three recognise frames by their times. If the file does not behave as its count says,
 * they give up, and the next strategy starts again. */
#ifndef FP_VIDEO_DECODE_FETCH_H
#define FP_VIDEO_DECODE_FETCH_H

#include "lib/video/decode/request.h"
#include "lib/video/video.h"

/* `count` is one of the video's. Fails with FP_MISMATCH if the file does not behave as it says,
 * which never happens with a count by a decode. fp_read_pictures then tries a more thorough
 * count. */
bool fp_fetch(fp_video *video, const fp_count *count, const fp_request *request, fp_error *error);

/* Sets *pixel to the pixel aspect of the first picture, and returns true, if headers settle it
 * without a decode. After false, the source's `failure` may be set. */
bool fp_pixel_aspect_from_headers(fp_video *video, const fp_count *count, AVRational *pixel);

#endif
