/* Writes the files of one source's copies, with one decode for all of them.
 *
 * A copy's encoder opens at its first frame and closes at its last, so memory depends only on how
 * many copies overlap. Past a limit on that, the others wait for a further decode. */
#ifndef FP_CLI_COPIES_PASS_H
#define FP_CLI_COPIES_PASS_H

#include "cli/copies/encoder.h"
#include "lib/video/video.h"

typedef struct {
    fp_video *video;
    const fp_count *count; /* the count that numbers the frames */
    const fp_count *timed; /* the same frames, with reliable times */
    const fp_encoding *encoding;
    int root;       /* the open output folder */
    uint64_t stamp; /* for the files: see folder.h */
} fp_copy_source;

/* Writes and publishes each copy that is not written yet. */
bool fp_write_copies(const fp_copy_source *source, fp_copies *copies, fp_error *error);

#endif
