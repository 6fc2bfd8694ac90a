/* The index tier: counts an MP4 or MOV file's frames from its sample tables. */
#ifndef FP_VIDEO_COUNT_INDEX_H
#define FP_VIDEO_COUNT_INDEX_H

#include "lib/container/mp4/track.h"
#include "lib/video/count.h"

/* Fills and settles an empty count, or declines. `scratch` keeps memory between calls. */
bool fp_count_by_index(fp_reader *reader, unsigned needs, fp_index_entries *scratch,
                       fp_count *count);

#endif
