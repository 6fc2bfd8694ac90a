/* Clips as people write them, and what they come to in frames. */
#ifndef FP_TABLE_CLIPS_H
#define FP_TABLE_CLIPS_H

#include "lib/util/error.h"
#include "table/row.h"

/* Takes A:B[,C:D]..., or a JSON or Python list of pairs, or one pair. Each end is a number in
 * `unit` or a timecode. Replaces the contents of `marks`. */
bool fp_clips_parse(fp_text text, int unit, fp_clip_bounds *bounds, fp_error *error);

bool fp_clips_need_times(const fp_clip_bounds *bounds);

/* Replaces the contents of `clips`. An end past the last frame is cut back. `timeline` is NULL
 * where no video was opened. */
bool fp_clips_resolve(const fp_clip_bounds *bounds, int64_t frames, const fp_timeline *timeline,
                      fp_ranges *clips, fp_error *error);

#endif
