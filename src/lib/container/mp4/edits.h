/* Which samples are shown, and when: the edit list, applied the way FFmpeg's mov demuxer does. */
#ifndef FP_CONTAINER_MP4_EDITS_H
#define FP_CONTAINER_MP4_EDITS_H

#include "lib/container/mp4/track.h"
#include "lib/video/count.h"

/* Fills the count's times, key times, tick and rate, and *first with the sample at which decoding
 * starts. False where the index alone cannot say. */
bool fp_mp4_apply_edits(const fp_track *track, fp_count *count, size_t *first);

#endif
