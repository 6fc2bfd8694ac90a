/* An archive's members as bytes, so that one process can read them for another. */
#ifndef FP_DATASET_INPUT_ARCHIVES_H
#define FP_DATASET_INPUT_ARCHIVES_H

#include "lib/io/archive.h"
#include "lib/io/opener.h"
#include "table/parquet/feed.h"
#include "table/parquet/protocol.h"

/* Replaces the contents of `listing`. Of members with one name, only the last is listed. */
void fp_list_archive(const char *path, fp_access access, fp_buffer *listing);

/* Each takes its part off the front of a listing. The fault is FP_OK where the archive is whole;
 * the members before one are listed. */
void fp_listing_take_head(fp_text *listing, fp_error *fault, fp_listed *archive);
bool fp_listing_take_member(fp_text *listing, fp_text *name, fp_member *member);

enum { FP_LISTED_AHEAD = 32 };

/* Lists archives in a worker. With a zeroed one, the calling thread lists them itself. */
typedef struct {
    bool (*call)(void *context, const char *path, fp_waiter waiter, fp_text *listing,
                 fp_error *error);
    /* Optional: starts on an archive that `call` will be given later, in the same order. At most
     * FP_LISTED_AHEAD may be under way or in use. */
    void (*start)(void *context, const char *path);
    void *context;
    fp_parquet_helper parquet;
} fp_lister;

/* The videos in an archive or a Parquet file, as a series of items. */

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
