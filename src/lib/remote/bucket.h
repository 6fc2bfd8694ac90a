/* Lists an S3 prefix as if it were a folder.
 *
 * S3 lists keys sorted as whole strings, while a walk on disk goes folder by folder. The two orders
 * differ where a folder's name is the start of a neighbour's name: a/x comes after a.mp4 in a
 * listing, but before it in a walk. So a key is held back until no such folder can still appear. */
#ifndef FP_REMOTE_BUCKET_H
#define FP_REMOTE_BUCKET_H

#include "lib/io/source.h"

typedef struct {
    const char *name; /* relative to the URL that is listed */
    int64_t size;
    uint64_t label_hash; /* 0 if the listing has no ETag */
} fp_listed_object;

/* Returns false to stop the walk. */
typedef bool fp_object_visitor(void *context, const fp_listed_object *object);

/* Visits every object under the URL, in the order of a walk through the same files on disk. It does
 * not list folder by folder, so a thousand objects cost one request. If the visitor stops the walk,
 * it returns false and leaves *error as it is. */
bool fp_walk_bucket(fp_access access, const char *url, fp_object_visitor *visit, void *context,
                    fp_error *error);

/* Sets *found if any object lies under the URL. Returns an errno, or 0. */
int fp_bucket_has_folder(fp_access access, const char *url, bool *found, fp_error *error);

/* Like strcmp, but in the order of a walk through folders. */
int fp_compare_in_walk(const char *a, const char *b);

/* Looks for a folder that `key` must wait for: one that could still appear after `latest` in the
 * listing, and would come before `key` in the walk. Its name is the start of `key`, such as a for
 * a.mp4. Returns the length of the shortest such name that is longer than `after`, or 0. */
size_t fp_next_awaited_folder(const char *key, const char *latest, size_t after);

#endif
