/* A folder of images as a video: each image is a frame, and a keyframe. */
#ifndef FP_VIDEO_STILLS_H
#define FP_VIDEO_STILLS_H

#include "lib/io/source.h"
#include "lib/video/count.h"
#include "lib/video/request.h"
#include "lib/video/watcher.h"

/* All are for a source of fp_frame_folder_open. */

/* Fills an empty count. By the index it decodes the first image, and otherwise every one. */
bool fp_count_stills(fp_source *source, fp_tier least, fp_count *count, fp_error *error);

bool fp_fetch_stills(fp_source *source, const fp_count *count, const fp_request *request,
                     fp_error *error);

/* An image is decoded only where the watcher wants it. */
bool fp_watch_stills(fp_source *source, const fp_watcher *watcher, fp_error *error);

#endif
