/* Checks that a dataset's options go together, and completes them, before any row is read. Any
 * failure ends the run. */
#ifndef FP_DATASET_PREPARE_H
#define FP_DATASET_PREPARE_H

#include "dataset/options.h"
#include "table/layout.h"

#define FP_CATALOG_IS_ONLY_INPUT \
    "--catalog is the only input: it does not go with paths, --from, -0 or --ext"

/* Fills `sampling.plan` from the config, the preset and the flags, each overriding the one before.
 * A flag that is in none of the groups must be an option of the chosen sampler. */
bool fp_choose_sampler(fp_dataset_options *options, const fp_option_group *groups, fp_error *error);

/* Checks that the options of `sample` or `probe` go together. It also parses --clips, and adds the
 * fields that other options imply. */
bool fp_check_sampling(fp_dataset_options *options, fp_error *error);

/* Fills a zeroed layout with the inputs, the filter, and the names of the records' own fields. A
 * user's column that has such a name is renamed in the records. */
bool fp_prepare_layout(const fp_dataset_options *options, fp_layout *layout, fp_error *error);

#endif
