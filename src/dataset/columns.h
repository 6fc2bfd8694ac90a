/* The columns of a table. They follow from the first good row of the whole list, whether or not
 * its video opens, so that every shard and every resumed run has the same header. */
#ifndef FP_DATASET_COLUMNS_H
#define FP_DATASET_COLUMNS_H

#include "dataset/input/preview.h"
#include "dataset/settings.h"

/* Gives the writer those that its format and --fields call for, which may be none. */
bool fp_choose_columns(const fp_sample_settings *settings, fp_preview *preview, fp_writer *writer,
                       fp_error *error);

/* Fails where a condition of --where names a field that nothing has. */
bool fp_check_filter_fields(const fp_sample_settings *settings, fp_preview *preview,
                            fp_error *error);

#endif
