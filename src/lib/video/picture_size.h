/* The size that a shape gives one video's pictures. It is the same for every frame. */
#ifndef FP_VIDEO_PICTURE_SIZE_H
#define FP_VIDEO_PICTURE_SIZE_H

#include "lib/video/video.h"

/* Gives *exact the upright width and height that `shape` scales to, and its crop. For a short side,
 * that may take a decode of the first frame, whose pixel aspect stands for the whole video. */
bool fp_resolve_shape(fp_video *video, const fp_count *count, const fp_shape *shape,
                      fp_shape *exact, fp_error *error);

#endif
