/* The scan and decode tiers: libav reads a file's packets from start to end. An attempt starts
 * with the least effort, and when a packet requires more, the count starts again with that
 * effort. */
#ifndef FP_VIDEO_COUNT_SCAN_H
#define FP_VIDEO_COUNT_SCAN_H

#include "lib/container/container.h"
#include "lib/io/reader.h"
#include "lib/video/count/count.h"

/* Fills and finishes an empty count. *reason says why it had to decode, or is NULL. */
bool fp_count_by_scan(fp_reader *reader, const fp_container *container, fp_tier least,
                      fp_needs needs, fp_count *count, const char **reason, fp_error *error);

#endif
