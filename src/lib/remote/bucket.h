/* An S3 prefix as a folder. */
#ifndef FP_REMOTE_BUCKET_H
#define FP_REMOTE_BUCKET_H

#include "lib/io/source.h"

typedef struct {
    const char *name; /* from the folder on */
    int64_t size;
    uint64_t label_hash; /* 0 where the listing has no ETag */
} fp_listed_object;

/* False stops the walk. */
typedef bool fp_object_visitor(void *context, const fp_listed_object *object);

/* Visits every object under the URL, in the order of a walk through the same files on disk. It
 * lists them without regard to folders, so a thousand objects cost one request. Where the visitor
 * stops it, it returns false and leaves *error as it is. */
bool fp_walk_bucket(fp_access access, const char *url, fp_object_visitor *visit, void *context,
                    fp_error *error);

/* Gives *found whether any object lies under the URL. Returns an errno, or 0. */
int fp_bucket_has_folder(fp_access access, const char *url, bool *found, fp_error *error);

#endif
