/* An archive's members as bytes, so that one process can read them for another. */
#ifndef FP_JOB_INPUT_LISTING_H
#define FP_JOB_INPUT_LISTING_H

#include "lib/io/archive.h"
#include "table/stream.h"

typedef struct {
    bool was_opened;
    fp_error fault; /* FP_OK where it is whole; the members before a fault are listed */
} fp_listing_head;

/* Each replaces the contents of `listing`. Of members with one name, only the last is listed. */
void fp_list_archive(const char *path, fp_heartbeat heartbeat, fp_buffer *listing);
void fp_fail_listing(const fp_error *why, fp_buffer *listing);

/* Each takes its part off the front of a listing. */
void fp_listing_take_head(fp_text *listing, fp_listing_head *head);
bool fp_listing_take_member(fp_text *listing, fp_text *name, fp_member *member);

/* Has an archive listed, wherever that is safe. The listing lasts until the next call. False where
 * the waiter gave up, or else with the error set. */
typedef struct {
    bool (*call)(void *context, const char *path, fp_waiter waiter, fp_text *listing,
                 fp_error *error);
    void *context;
} fp_lister;

#endif
