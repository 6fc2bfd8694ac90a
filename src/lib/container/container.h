/* What a file's outermost structure says: which container it is, and whether it is whole. */
#ifndef FP_CONTAINER_CONTAINER_H
#define FP_CONTAINER_CONTAINER_H

#include "lib/io/reader.h"

typedef enum { FP_OTHER_CONTAINER, FP_MP4, FP_MATROSKA, FP_AVI, FP_TS, FP_FLV } fp_container;

fp_container fp_container_of(const fp_reader *reader);

/* Of a transport stream that starts with these bytes; 0 for any other file. */
size_t fp_ts_packet_size(fp_bytes head);

/* Whether each of its packets that starts in these bytes, from `position` on, has its sync byte. */
bool fp_ts_is_in_sync(size_t packet_size, int64_t position, fp_bytes bytes);

/* FFmpeg's name for its demuxer; NULL where FFmpeg has to probe. */
const char *fp_container_demuxer(fp_container container);

typedef enum {
    FP_END_UNKNOWN,
    FP_END_WHOLE,   /* the file is as long as its own sizes promise */
    FP_END_CUT,     /* it is shorter */
    FP_END_DAMAGED, /* it is not cut, but its structure breaks on the way */
} fp_ending;

fp_ending fp_container_ending(fp_container container, fp_reader *reader);

/* Whether the container says that its video is encrypted, where libav may not. */
bool fp_container_is_encrypted(fp_container container, fp_reader *reader);

#endif
