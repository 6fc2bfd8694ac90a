/* Expands an archive or a Parquet file into one item for each video in it.
 *
 * Reading such a file can crash or hang, so the work has two halves that exchange only bytes. The
 * caller sends a request, fp_answer_request reads the file, and the caller turns the answer into
 * items. The command runs fp_answer_request in a worker process. Python runs both halves in the
 * calling thread. */
#ifndef FP_DATASET_INPUT_ARCHIVES_H
#define FP_DATASET_INPUT_ARCHIVES_H

#include "table/parquet/feed.h"

enum { FP_MAX_PREFETCHES = 32 };

/* Says where requests are answered. With a zeroed one, that is the calling thread. */
typedef struct {
    fp_request_worker worker; /* passes any request to fp_answer_request, in a worker */
    /* Optional: starts to list an archive that will be requested later. It gets `worker.context`.
     * The requests must come in the same order, and at most FP_MAX_PREFETCHES archives may be
     * prefetched and not yet closed. */
    void (*prefetch)(void *context, const char *path);
} fp_lister;

/* Replaces the contents of `answer`. A request is either the path of an archive, or a request for
 * Parquet rows, which always holds a NUL. `parquet` keeps its file open for the next request. */
void fp_answer_request(fp_parquet_server *parquet, const fp_inputs *inputs, fp_heartbeat heartbeat,
                       fp_buffer *request, fp_buffer *answer);

/* Iterates over the videos of one file. Set the first group of members and zero the rest. It must
 * not move. */
typedef struct {
    const fp_inputs *inputs;
    fp_lister lister;
    fp_wait_hook wait_hook;
    fp_text path; /* as the user wrote it */
    int64_t line; /* in the list that names the file, or 0 */

    bool is_parquet, has_ended;
    fp_parquet_feed feed;
    fp_listing_hint archive; /* the archive's version when it was listed */
    fp_text listing;         /* the members that are still to come */
    fp_buffer local_answer;  /* holds the listing if there is no worker */
    fp_error fault;          /* FP_OK, or what is wrong with the file as a whole */
    fp_buffer text;          /* of the latest item */
} fp_archive_items;

/* A failure shows in the next two calls. Always call fp_archive_items_close. */
void fp_archive_items_open(fp_archive_items *items, const char *resolved_path);

/* Returns false at the end. The item is valid until the next call. If the file is damaged, the
 * videos before the damage come first, and then one FP_ITEM_PROBLEM. */
bool fp_archive_items_next(fp_archive_items *items, fp_item *item);

/* Returns false if the run must end: with the error set, unless the wait hook cancelled it. */
bool fp_archive_items_close(fp_archive_items *items, fp_error *error);

#endif
