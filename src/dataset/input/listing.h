/* An archive's members as bytes, so that one process can read them for another. */
#ifndef FP_DATASET_INPUT_LISTING_H
#define FP_DATASET_INPUT_LISTING_H

#include "lib/io/archive.h"
#include "lib/io/opener.h"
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

#endif
