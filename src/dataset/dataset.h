/* dataset/ is the engine under both the command and Python.
 *
 * The options (options.h) name the inputs, and input/ turns them into a series of items: paths, or
 * rows that are not parsed yet. A row reader (row_reader.h) parses an item and opens its video.
 * sample.h then makes the row's records, or match.h checks a record against its video. Nothing here
 * prints, exits or starts a process.
 *
 * This file keeps all items of a dataset in memory, so that Python can have any row by its number.
 * The command does not use it, and streams its items through job/ instead. */
#ifndef FP_DATASET_DATASET_H
#define FP_DATASET_DATASET_H

#include "dataset/options.h"
#include "dataset/row_reader.h"
#include "lib/io/archive.h"
#include "table/layout.h"

typedef struct {
    const char *source; /* a file, folder or URL; NULL for a dataset of options and no rows */
    /* If it has data, it holds the rows, and `source` only names them in messages. They are JSON
     * Lines, or paths that each end with a NUL. */
    fp_text rows;
    /* True if the source is an input of `sample`. False if it is a manifest, as for `verify`. */
    bool samples;
    const fp_setting *settings; /* the command's options by name; a flag is "true" or "false" */
    size_t setting_count;
    const char *const *fields; /* names that some record must have */
    size_t field_count;
} fp_dataset_request;

/* Once it is loaded nothing changes it, so threads may share it. Its members point to each other,
 * so it must not be copied or moved. */
typedef struct {
    char *source;
    fp_dataset_options options;
    fp_layout layout;
    fp_buffer items; /* as input/wire.h lays them out */
    fp_ints starts;  /* where each item starts in `items` */
    uint64_t hash;   /* of all rows, and of the settings of a --config */
    fp_error note;   /* its message, if any, is a warning about how the source was read */
    fp_shared_members *shared_members; /* caches archives' members, across forks too; may be NULL */
} fp_dataset;

/* Fills a zeroed dataset, which needs fp_dataset_free even after a failure. */
bool fp_dataset_load(fp_dataset *dataset, const fp_dataset_request *request, fp_heartbeat heartbeat,
                     fp_error *error);

/* A new reader for the dataset's items. Each thread needs its own. The dataset must outlast it. */
fp_row_reader fp_dataset_reader(const fp_dataset *dataset);

/* The item points into the dataset. */
fp_item fp_dataset_item(const fp_dataset *dataset, size_t row);

/* Leaves the dataset zeroed. */
void fp_dataset_free(fp_dataset *dataset);

#endif
