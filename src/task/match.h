/* Whether a manifest's record still fits its video. This is all of `verify`, and the first half
 * of `extract`. */
#ifndef FP_TASK_MATCH_H
#define FP_TASK_MATCH_H

#include "media/probe.h"
#include "run/task.h"

/* Start with the first group set and the rest zeroed. */
typedef struct {
    int least_tier; /* an fp_tier */
    bool strict;
    bool for_pictures; /* frames will be fetched by what the probe found */

    fp_ints indices;
    fp_probe probe;
    fp_buffer probed_path; /* records of one video follow each other, and share a probe */
    fp_buffer scratch;
} fp_match;

/* Fills `indices`. A catalog's row has none, which is fine unless pictures are wanted. */
bool fp_match_read_indices(fp_match *match, const fp_row *row, fp_error *error);

/* Then: opens and probes the video, and checks the count and the indices. */
bool fp_match_video(fp_match *match, fp_work *work, fp_file *file, fp_error *error);

void fp_match_free(fp_match *match);

fp_task fp_verify_task(fp_match *match, bool lists_rejects);

#endif
