/* Finds out, before a run starts, which fields its records will have: for the header of a CSV, and
 * to refuse a name in --fields or --where that nothing has.
 *
 * A header follows from the first well-formed row of the whole list, whether or not its video
 * opens, so that every shard and every resumed run writes the same one. */
#ifndef FP_DATASET_COLUMNS_H
#define FP_DATASET_COLUMNS_H

#include "dataset/input/preview.h"
#include "dataset/options.h"

/* Sets the writer's columns from --fields or its format. JSON Lines needs none. */
bool fp_choose_columns(const fp_sample_settings *settings, fp_row_preview *preview,
                       fp_writer *writer, fp_error *error);

/* Fails if --where or --per-clip names a field that no row or record has. */
bool fp_check_filter_fields(const fp_sample_settings *settings, fp_row_preview *preview,
                            fp_error *error);

/* Fails if no record has one of the `count` names. */
bool fp_check_record_fields(const fp_sample_settings *settings, fp_row_preview *preview,
                            const char *const *names, size_t count, fp_error *error);

#endif
