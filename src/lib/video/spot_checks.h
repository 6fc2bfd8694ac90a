/* The few reads of a track's media that show whether its index tells the truth. */
#ifndef FP_VIDEO_SPOT_CHECKS_H
#define FP_VIDEO_SPOT_CHECKS_H

#include "lib/container/mp4/track.h"

/* Whether each sample from `first` on seems to give one frame, of the container's size.
 * `needs_keyframes` also makes sure of every sample in the sync table. */
bool fp_spot_check_packets(fp_reader *reader, fp_track *track, size_t first, bool needs_keyframes);

#endif
