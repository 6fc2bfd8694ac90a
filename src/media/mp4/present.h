/* Which samples are shown, and when: the edit list, applied the way FFmpeg's mov demuxer does. */
#ifndef FP_MEDIA_MP4_PRESENT_H
#define FP_MEDIA_MP4_PRESENT_H

#include "media/mp4/track.h"
#include "media/survey.h"

/* Fills the survey's times, key times, tick and rate, and *first with the sample at which decoding
 * starts. False where the index alone cannot say. */
bool fp_mp4_present(const fp_track *track, fp_survey *survey, size_t *first);

#endif
