/* The last few videos that a row reader has opened, with their counts and their decoders.
 *
 * No file stays open for them. Each row opens its file again, which is cheap, and is then given the
 * video that has that file's version. So a file that was replaced is counted anew. */
#ifndef FP_DATASET_OPEN_VIDEOS_H
#define FP_DATASET_OPEN_VIDEOS_H

#include "lib/api/api.h"

/* Set `limit`, and zero the rest. */
typedef struct {
    size_t limit; /* with 0, the latest video still keeps its counts */
    struct {
        fp_handle **at; /* from the latest to the oldest */
        size_t count, capacity;
    } videos;
} fp_open_videos;

/* Returns a video that has been started on `source`. It stays where it is in memory, but is valid
 * only until the next call. */
fp_handle *fp_open_videos_start(fp_open_videos *open, fp_source *source, fp_error *error);

/* Call it after reading pictures. It frees the older decoders if they hold too much memory. */
void fp_open_videos_trim(fp_open_videos *open);

void fp_open_videos_free(fp_open_videos *open);

#endif
