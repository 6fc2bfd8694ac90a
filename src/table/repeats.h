/* In a manifest that serves as a catalog, the records of one video or clip stand for it once. */
#ifndef FP_TABLE_REPEATS_H
#define FP_TABLE_REPEATS_H

#include "table/parser.h"
#include "table/row.h"

/* Start with a zeroed one. */
typedef struct {
    fp_buffer first;     /* the text of the latest row that was no repeat; empty for none */
    uint64_t first_hash; /* 0 until it is needed */
} fp_repeats;

/* Given every item in order: whether this one differs from the one before only in a sampler's
 * fields. The same record again is no repeat: its video was listed again. It uses the parser. */
bool fp_repeats_video(fp_repeats *repeats, fp_parser *parser, const fp_item *item);

void fp_repeats_free(fp_repeats *repeats);

#endif
