/* Skipping repeated records when a manifest is used as a catalog. A manifest may have several
 * records for one video or clip, one for each draw. Only the first of them is sampled again. */
#ifndef FP_TABLE_REPEATS_H
#define FP_TABLE_REPEATS_H

#include "table/parser.h"
#include "table/row.h"

/* Zero it before the first item. */
typedef struct {
    fp_buffer first;     /* the text of the last row that was not a repeat; may be empty */
    uint64_t first_hash; /* of that row; 0 until it has been parsed */
} fp_repeats;

/* Call this for every item, in order. Returns whether the item differs from the previous one only
 * in the sampler's fields. An identical record is not a repeat: it means that the video was listed
 * twice. The call may overwrite the parser's row. */
bool fp_is_repeated_record(fp_repeats *repeats, fp_parser *parser, const fp_item *item);

void fp_repeats_free(fp_repeats *repeats);

#endif
