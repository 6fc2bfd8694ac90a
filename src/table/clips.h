/* Parsing the clips that users write in options and in cells. */
#ifndef FP_TABLE_CLIPS_H
#define FP_TABLE_CLIPS_H

#include "lib/util/error.h"
#include "table/row.h"

/* Parses A:B[,C:D]..., a JSON or Python list of pairs, or one pair. Each end is a timecode, or a
 * number in `unit` (FP_CLIPS_IN_*). The result replaces the contents of `bounds`. */
bool fp_clips_parse(fp_text text, int unit, fp_clip_bounds *bounds, fp_error *error);

/* Parses one clip whose start and end are two cells. If both values are missing, `bounds` is left
 * empty. `memory` is as for fp_cell_text. */
bool fp_clip_of_cells(const fp_cell *const ends[2], int unit, fp_buffer *memory,
                      fp_clip_bounds *bounds, fp_error *error);

#endif
