#include "table/scores.h"

#include <stdlib.h>

fp_value fp_scores_value(const fp_scores *scores, fp_field_id field, size_t first, size_t count) {
    if (field == FP_CONTENT_BOX)
        return fp_list_value(FP_TYPE_INT_LIST, scores->content_box, FP_BOX_NUMBERS);
    if (field == FP_CLIP_BOX)
        return fp_list_value(FP_TYPE_BOX_LIST, scores->boxes.at + first, count);
    return fp_list_value(FP_TYPE_SCORE_LIST, fp_scores_of(scores, field) + first, count);
}

fp_scores fp_scores_of_analysis(const fp_analysis *analysis, bool with_boxes) {
    fp_scores scores = {.known = FP_SCORED_FIELDS,
                        .count = analysis->scores[FP_SCORE_SECONDS].count,
                        .boxes = analysis->boxes};
    if (with_boxes)
        scores.known |= fp_field_bit(FP_CLIP_BOX);
    memcpy(scores.of, analysis->scores, sizeof scores.of);
    memcpy(scores.content_box, analysis->content_box, sizeof scores.content_box);
    return scores;
}

void fp_scores_start_copy(fp_scores *to, const fp_scores *from) {
    to->known = from->known;
    to->count = to->boxes.count = 0;
    for (fp_score score = 0; score < FP_SCORE_COUNT; score++)
        to->of[score].count = 0;
    memcpy(to->content_box, from->content_box, sizeof to->content_box);
}

void fp_scores_copy_clip(fp_scores *to, const fp_scores *from, size_t clip) {
    for (fp_score score = 0; score < FP_SCORE_COUNT; score++)
        if (fp_scores_have(from, fp_field_of_score(score)))
            *(double *)FP_APPEND(&to->of[score]) = from->of[score].at[clip];
    if (fp_scores_have(from, FP_CLIP_BOX))
        *(fp_rect *)FP_APPEND(&to->boxes) = from->boxes.at[clip];
    to->count++;
}

void fp_scores_free(fp_scores *scores) {
    for (fp_score score = 0; score < FP_SCORE_COUNT; score++)
        free(scores->of[score].at);
    free(scores->boxes.at);
}
