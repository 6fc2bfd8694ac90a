/* A dataset whose rows are all in memory, so that any of them can be had by its number.
 *
 * The folder holds the engine under both the command and Python. Options (options.h) name the
 * inputs, input/ turns those into a series of items, and a row reader (row_reader.h) parses one and
 * opens its video. sample.h then makes the row's records, or match.h checks a record against its
 * video. Nothing here prints, exits or starts a process.
 *
 * The command streams its items through job/ instead, and does not use this file. */
#ifndef FP_DATASET_DATASET_H
#define FP_DATASET_DATASET_H

#include "dataset/options.h"
#include "dataset/row_reader.h"
#include "lib/io/directory.h"
#include "table/layout.h"

typedef struct {
    const char *source; /* a file, folder or URL; NULL for a dataset of options and no rows */
    /* The source has the inputs of `sample`. Otherwise it is a manifest, as for `verify`. */
    bool samples;
    const fp_setting *settings; /* the command's options by name; a flag is "true" or "false" */
    size_t setting_count;
} fp_dataset_request;

/* Once it is loaded nothing changes it, so threads may share it. It must not move. */
typedef struct {
    char *source;
    fp_dataset_options options;
    fp_layout layout;
    fp_buffer items;         /* as input/wire.h lays them out */
    fp_ints starts;          /* of each of them */
    uint64_t hash;           /* of all rows */
    fp_directory *directory; /* shared with the processes that are forked later; may be NULL */
} fp_dataset;

/* Fills a zeroed dataset, which needs fp_dataset_free even after a failure. */
bool fp_dataset_load(fp_dataset *dataset, const fp_dataset_request *request, fp_error *error);

/* Each thread needs its own. The dataset must outlast it. */
fp_row_reader fp_dataset_reader(const fp_dataset *dataset);

/* The item points into the dataset. */
fp_item fp_dataset_item(const fp_dataset *dataset, size_t row);

/* Leaves it zeroed. */
void fp_dataset_free(fp_dataset *dataset);

#endif
