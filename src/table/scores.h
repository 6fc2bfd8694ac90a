/* The scores of a video's clips, whether they come from an analysis or from a catalog's row. */
#ifndef FP_TABLE_SCORES_H
#define FP_TABLE_SCORES_H

#include "lib/analysis/analysis.h"
#include "table/fields.h"

enum { FP_BOX_NUMBERS = 4 };

#define FP_SCORES_ADVICE "give --scores, which for a catalog goes to probe"

/* A zeroed one holds no scores. */
typedef struct {
    fp_field_set known; /* which of FP_SCORED_FIELDS and FP_CLIP_BOX it holds */
    size_t count;       /* of the values in each known list: one a clip, or 1 for a whole video */
    fp_reals of[FP_SCORE_COUNT];
    int64_t content_box[FP_BOX_NUMBERS];
    fp_rects boxes;
} fp_scores;

static inline fp_field_id fp_field_of_score(fp_score score) {
    return (fp_field_id)(FP_FIRST_SCORE + score);
}

static inline bool fp_scores_have(const fp_scores *scores, fp_field_id field) {
    return fp_field_is_in(scores->known, field);
}

/* The value for each clip. `field` must be one of FP_CLIP_SCORES, and known. */
static inline const double *fp_scores_of(const fp_scores *scores, fp_field_id field) {
    return scores->of[field - FP_FIRST_SCORE].at;
}

/* The value of a known field, for a record that has `count` clips, starting at clip `first`. */
fp_value fp_scores_value(const fp_scores *scores, fp_field_id field, size_t first, size_t count);

/* The result points into the analysis, and must not be freed. */
fp_scores fp_scores_of_analysis(const fp_analysis *analysis, bool with_boxes);

/* To copy the scores of some clips, call fp_scores_start_copy, which empties `to`, and then
 * fp_scores_copy_clip for each clip. */
void fp_scores_start_copy(fp_scores *to, const fp_scores *from);
void fp_scores_copy_clip(fp_scores *to, const fp_scores *from, size_t clip);

void fp_scores_free(fp_scores *scores);

#endif
