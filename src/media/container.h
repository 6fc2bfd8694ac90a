/* What a file's outermost structure says: which container it is, and whether it was cut short. */
#ifndef FP_MEDIA_CONTAINER_H
#define FP_MEDIA_CONTAINER_H

#include "media/reader.h"

typedef enum { FP_OTHER_CONTAINER, FP_MP4, FP_MATROSKA, FP_AVI, FP_TS, FP_FLV } fp_container;

fp_container fp_container_of(const fp_reader *reader);

/* FFmpeg's name for its demuxer; NULL where FFmpeg has to probe. */
const char *fp_container_demuxer(fp_container container);

/* Whether the file is shorter than its own sizes promise. */
bool fp_container_ends_early(fp_container container, fp_reader *reader);

#endif
