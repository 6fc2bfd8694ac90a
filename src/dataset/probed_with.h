/* The field probed_with, which lists the settings that shaped what a record says of its video.
 * --reuse takes a catalog's row only where they equal this run's. Spaces separate them:
 *
 *     count=scan scenes=1.0 min-scene=0.3 scores clips=HASH where=HASH check=HASH
 *
 * The settings of the whole run come first, and default ones are left out. The last three belong to
 * the row: its given clips, the conditions that dropped some clips, and a checksum of the clips and
 * scores that were found. Catalogs store this text, so its spelling must never change. */
#ifndef FP_DATASET_PROBED_WITH_H
#define FP_DATASET_PROBED_WITH_H

#include "dataset/options.h"
#include "table/filter.h"
#include "table/inputs.h"

/* Whether the run's records have the field. The options alone decide that, and never a row, so that
 * all records of a run have the same columns. */
bool fp_needs_probed_with(const fp_sample_settings *settings, const fp_inputs *inputs);

/* Whether a row's final clips or scores depend on its video: the video is analysed, or the `given`
 * clips are times, which become frames. */
static inline bool fp_video_decides_clips(const fp_sample_settings *settings,
                                          const fp_clip_bounds *given) {
    return fp_analyses_videos(settings) || fp_clips_need_times(given);
}

/* Replaces the contents of `out` with the run's settings, and with clips= where it applies. */
void fp_probed_with_start(fp_buffer *out, const fp_sample_settings *settings,
                          const fp_inputs *inputs, const fp_clip_bounds *given);

/* Appends where=, for a record from which --where has dropped some clips. */
void fp_probed_with_add_where(fp_buffer *out, const fp_filtering *filtering);

/* Appends check=, which shows later whether clips or scores were edited. `scores` may be NULL. */
void fp_probed_with_add_check(fp_buffer *out, const fp_ranges *clips, const fp_scores *scores);

/* The part before check=, or all of it where there is no check. */
fp_text fp_probed_with_settings(fp_text probed_with);

/* The part of those settings that all rows of a run share: all before clips= and where=. */
fp_text fp_probed_with_run_settings(fp_text settings);

/* The fields that the row has from --scores and --add clip_box. */
fp_field_set fp_probed_with_scores(fp_text probed_with);

#endif
