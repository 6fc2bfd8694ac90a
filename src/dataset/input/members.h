/* The videos in an archive or a Parquet file, as a series of items. */
#ifndef FP_DATASET_INPUT_MEMBERS_H
#define FP_DATASET_INPUT_MEMBERS_H

#include "dataset/input/listing.h"
#include "table/parquet/feed.h"

/* Start with the first group set and the rest zeroed. It must not move. */
typedef struct {
    const fp_inputs *inputs;
    fp_lister lister;
    fp_waiter waiter;
    fp_text path; /* as the user knows it */
    int64_t line; /* of the list that names it, or 0 */

    bool is_parquet, has_ended;
    fp_parquet_feed feed;
    fp_listed archive; /* its version, when it was listed */
    fp_text listing;
    fp_buffer own_listing; /* holds it where no worker does */
    fp_error fault;        /* FP_OK, or what is wrong with it as a whole */
    fp_buffer text;
} fp_archive_items;

/* Needs fp_archive_items_close. */
void fp_archive_items_open(fp_archive_items *items, const char *resolved_path);

/* The item is valid until the next call. A fault comes as the last one. */
bool fp_archive_items_next(fp_archive_items *items, fp_item *item);

/* False where the waiter gave up, or else with the error set. */
bool fp_archive_items_close(fp_archive_items *items, fp_error *error);

#endif
