/* The catalogs of --reuse, read once into a map from a path and its settings to a video. */
#ifndef FP_DATASET_REUSE_OLD_CATALOG_H
#define FP_DATASET_REUSE_OLD_CATALOG_H

#include "dataset/input/preview.h"
#include "dataset/reuse/file_map.h"
#include "dataset/settings.h"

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
