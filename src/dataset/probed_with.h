/* The field probed_with: the settings that shaped what a record says of its video, in words.
 * They come in this order: the run's and the row's, then where=, then check=. */
#ifndef FP_DATASET_PROBED_WITH_H
#define FP_DATASET_PROBED_WITH_H

#include "dataset/settings.h"
#include "table/filter.h"
#include "table/inputs.h"

/* Whether some row of the run may have words. It does not depend on the rows, as columns must not.
 */
bool fp_has_probe_settings(const fp_sample_settings *settings, const fp_inputs *inputs);

/* Whether only the video can tell the clips or scores of a row that gives these clips. */
static inline bool fp_video_decides_clips(const fp_sample_settings *settings,
                                          const fp_clip_bounds *given) {
    return fp_analyses_videos(settings) || fp_clips_need_times(given);
}

/* Replaces the contents of `words`. Default settings have none. */
void fp_set_probe_settings(fp_buffer *words, const fp_sample_settings *settings,
                           const fp_inputs *inputs, const fp_clip_bounds *given);

/* For a record that lacks some clips: appends a hash of the conditions on scores. */
void fp_put_clip_conditions(fp_buffer *words, const fp_filter *filter);

/* Appends a hash by which clips and scores that were changed later are known. `scores` may be NULL.
 */
void fp_put_clip_check(fp_buffer *words, const fp_ranges *clips, const fp_scores *scores);

/* All of them where there is no check. */
fp_text fp_words_before_check(fp_text words);

/* Those that a run gives all of its rows. */
fp_text fp_words_of_run(fp_text words);

bool fp_has_word(fp_text words, const char *word);

#define FP_SCORES_WORD "scores"

#endif
