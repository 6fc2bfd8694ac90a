/* The scan and decode tiers: one pass through a file with libav. */
#ifndef FP_VIDEO_COUNT_SCAN_H
#define FP_VIDEO_COUNT_SCAN_H

#include "lib/video/count.h"
#include "lib/video/packet_checks.h"

/* Fills and settles an empty count. Where *effort proves too little, it raises *effort instead,
 * and the caller starts again. */
bool fp_count_by_scan(fp_reader *reader, fp_container container, unsigned needs, fp_effort *effort,
                      fp_count *count, fp_error *error);

#endif
