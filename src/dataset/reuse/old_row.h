/* Whether a row of an old catalog is still as probe wrote it, and what it says. */
#ifndef FP_DATASET_REUSE_OLD_ROW_H
#define FP_DATASET_REUSE_OLD_ROW_H

#include "dataset/reuse/old_video.h"
#include "table/parser.h"

/* Start with a zeroed one. It keeps its memory from row to row. */
typedef struct {
    fp_old_video video;
    fp_text settings; /* the words of probed_with, but for the check */
    fp_buffer codec, slow_reason, words;
} fp_old_row;

/* Empty where the row has none. It lives in the parser. */
fp_text fp_old_row_version(fp_parser *parser);

/* For a catalog's row with a version, just parsed with the names of the optional fields reserved.
 * The result lasts as long as the parser's row. */
bool fp_old_row_read(fp_old_row *old, fp_parser *parser, fp_error *error);

void fp_old_row_free(fp_old_row *old);

#endif
