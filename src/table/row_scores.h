/* Which of a row's columns are the scores of its clips. */
#ifndef FP_TABLE_ROW_SCORES_H
#define FP_TABLE_ROW_SCORES_H

#include "table/parser.h"

/* Once the row's clips are read: fills its `scores` from the lists that have a number for each.
 * Where the options bring other clips, such lists become reserved instead, so that they pass
 * through behind a prefix. Any other column of these names is the user's own. */
void fp_row_read_scores(fp_parser *parser);

#endif
