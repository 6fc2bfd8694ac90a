#include "dataset/kept_clips.h"

#include <stdlib.h>

static void keep(fp_kept_clips *kept, const fp_ranges *all, const fp_scores *scores, size_t place) {
    fp_scores_copy_clip(&kept->scores, scores, place);
    if (!all->count)
        return;
    *(fp_range *)FP_APPEND(&kept->ranges) = all->at[place];
    fp_ints_add(&kept->places, (int64_t)place);
}

bool fp_keep_clips(fp_kept_clips *kept, const fp_ranges *all, const fp_scores *scores,
                   const fp_filter *filter, fp_buffer *scratch, fp_error *error) {
    kept->ranges.count = kept->places.count = 0;
    fp_scores_start_copy(&kept->scores, scores);
    for (size_t place = 0; place < FP_MAX(all->count, 1); place++) {
        if (fp_filter_clip(filter, scores, place, scratch, error))
            keep(kept, all, scores, place);
        else if (error->cause != FP_FILTERED)
            return false;
    }
    return kept->scores.count || fp_fail_on_last_clip(scores, error);
}

void fp_kept_clips_free(fp_kept_clips *kept) {
    free(kept->ranges.at);
    fp_ints_free(&kept->places);
    fp_scores_free(&kept->scores);
}
