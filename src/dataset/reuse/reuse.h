/* Whether the old catalog can stand in for an input's video. */
#ifndef FP_DATASET_REUSE_REUSE_H
#define FP_DATASET_REUSE_REUSE_H

#include "dataset/reuse/file_map.h"
#include "dataset/reuse/old_video.h"
#include "dataset/row_reader.h"
#include "dataset/settings.h"

/* Start with a zeroed one, and have fp_old_catalog_load fill its catalog. */
typedef struct {
    fp_file_map catalog;

    bool is_matched, is_unmatched; /* the latest input has a row, or has none among usable rows */
    bool is_found;                 /* the next two are then of the latest input */
    fp_old_video video;
    bool lacks_clips; /* those that the run's conditions on scores drop */

    fp_buffer words, key, entry;
} fp_reuse;

/* Sets `is_found`, for a row that has all its clips. It fails only where the run must end: a video
 * that cannot be reached is not found, so that opening it says why. */
bool fp_reuse_search(fp_reuse *reuse, const fp_sample_settings *settings, fp_row_reader *reader,
                     fp_error *error);

void fp_reuse_free(fp_reuse *reuse);

#endif
