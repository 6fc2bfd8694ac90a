/* The clips of an input that --where leaves, with their scores. */
#ifndef FP_DATASET_KEPT_CLIPS_H
#define FP_DATASET_KEPT_CLIPS_H

#include "table/filter.h"

/* Start with a zeroed one. It keeps its memory from input to input. */
typedef struct {
    fp_ranges ranges; /* empty for the whole video */
    fp_ints places;   /* of each among all of the input's clips */
    fp_scores scores;
} fp_kept_clips;

/* `scores` are those of `all`. Where none is left, it fails with FP_FILTERED. */
bool fp_keep_clips(fp_kept_clips *kept, const fp_ranges *all, const fp_scores *scores,
                   const fp_filter *filter, fp_buffer *scratch, fp_error *error);

void fp_kept_clips_free(fp_kept_clips *kept);

#endif
