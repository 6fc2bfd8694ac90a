/* The index tier: counts an MP4 or MOV file's frames from its sample tables. */
#ifndef FP_MEDIA_MP4_INDEX_H
#define FP_MEDIA_MP4_INDEX_H

#include "media/mp4/track.h"
#include "media/survey.h"

/* Fills and settles an empty survey, or declines. `scratch` keeps memory between calls. */
bool fp_mp4_survey(fp_reader *reader, unsigned needs, fp_samples *scratch, fp_survey *survey);

#endif
