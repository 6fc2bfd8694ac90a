/* Whether the old catalog can stand in for an input's video. */
#ifndef FP_DATASET_REUSE_REUSE_H
#define FP_DATASET_REUSE_REUSE_H

#include "dataset/input/preview.h"
#include "dataset/reuse/file_map.h"
#include "dataset/reuse/stored_video.h"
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

/* The catalogs of --reuse, read once into a map from a path and its settings to a video. */

/* Fills a zeroed map with packed fp_old_videos, and appends notes for the user, each with its NUL,
 * on the rows that it passed over. Of one catalog's rows with the same key, the last counts. */
bool fp_old_catalog_load(fp_file_map *map, const fp_sample_settings *settings,
                         const fp_preview *run, fp_buffer *notes, fp_error *error);

/* Replaces the contents of `key`. `catalog` is a place among the files of --reuse, and
 * `settings` are the words of probed_with, but for the check. */
void fp_set_old_catalog_key(fp_buffer *key, size_t catalog, fp_text path, fp_text settings);

/* How to read a catalog or any other output of a run with these inputs. */
fp_inputs fp_old_catalog_inputs(const char *name, const fp_inputs *run);

#endif
