/* A bucket's keys, which come sorted as whole strings, in the order of a walk through folders.
 * The two differ where a folder's name starts a neighbour's: a/x comes after a.mp4 in a listing,
 * and before it in a walk. So a key waits until no such folder can still come. */
#ifndef FP_REMOTE_BUCKET_H
#define FP_REMOTE_BUCKET_H

#include <stdbool.h>
#include <stddef.h>

#include "lib/io/source.h"

/* Negative where `a` comes first in a walk. */
int fp_compare_in_walk(const char *a, const char *b);

/* The length of the first name that is longer than `after`, and that as a folder could still come
 * after `latest` in the listing and go before `key` in the walk; 0 for none. */
size_t fp_next_awaited_folder(const char *key, const char *latest, size_t after);

/* An S3 prefix as a folder. */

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
