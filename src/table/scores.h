/* The scores of some clips, whether an analysis or a catalog gave them. */
#ifndef FP_TABLE_SCORES_H
#define FP_TABLE_SCORES_H

#include "lib/analysis/analysis.h"
#include "table/fields.h"

enum { FP_BOX_NUMBERS = 4 };

#define FP_SCORES_ADVICE "give --scores, which for a catalog goes to probe"

/* A zeroed one has none. */
typedef struct {
    fp_field_set known;
    size_t count; /* of the values in each list that is known: 1 for a whole video */
    fp_reals of[FP_SCORE_COUNT];
    int64_t content_box[FP_BOX_NUMBERS];
} fp_scores;

static inline fp_field_id fp_field_of_score(fp_score score) {
    return (fp_field_id)(FP_FIRST_SCORE + score);
}

static inline bool fp_scores_have(const fp_scores *scores, fp_field_id field) {
    return fp_field_is_in(scores->known, field);
}

/* The values of one of FP_CLIP_SCORES that is known. */
static inline const double *fp_scores_of(const fp_scores *scores, fp_field_id field) {
    return scores->of[field - FP_FIRST_SCORE].at;
}

/* A known field's value, in a record of `count` clips from the `first` on. */
fp_value fp_scores_value(const fp_scores *scores, fp_field_id field, size_t first, size_t count);

/* They lie in the analysis, and are not to be freed. */
fp_scores fp_scores_of_analysis(const fp_analysis *analysis);

/* Gives `to` the fields of `from`, and none of its clips yet. */
void fp_scores_start_copy(fp_scores *to, const fp_scores *from);
void fp_scores_copy_clip(fp_scores *to, const fp_scores *from, size_t clip);

void fp_scores_free(fp_scores *scores);

#endif
