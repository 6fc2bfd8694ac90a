/* One quick decode of a whole video. Its pictures are good to measure, and not exact: H.264's are
 * not deblocked, and none has synthetic grain. They are the same on any CPU. */
#ifndef FP_VIDEO_WATCH_H
#define FP_VIDEO_WATCH_H

#include "lib/video/video.h"
#include "lib/video/watcher.h"

/* `count` is the video's. A frame that does not decode is passed over. */
bool fp_watch(fp_video *video, const fp_count *count, const fp_watcher *watcher, fp_error *error);

#endif
