/* Reads the scores of a catalog's row. */
#ifndef FP_TABLE_ROW_SCORES_H
#define FP_TABLE_ROW_SCORES_H

#include "table/parser.h"

/* Fills the row's `scores`. Its clips must have been read already.
 *
 * A column such as clip_motion counts as a score only if it is a list with a number for each clip.
 * Otherwise it is the user's own column. If an option such as --clips replaces the row's clips, its
 * scores no longer apply, and are passed through under names such as input_clip_motion. The
 * same holds for clip_box. */
void fp_row_read_scores(fp_parser *parser);

#endif
