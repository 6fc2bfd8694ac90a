/* Whether a manifest's record still fits its video. This is all of `verify`, and the first half
 * of `extract`. */
#ifndef FP_CLI_COMMANDS_MATCH_H
#define FP_CLI_COMMANDS_MATCH_H

#include "job/pool/task.h"
#include "lib/video/video.h"

/* Start with the first group set and the rest zeroed. */
typedef struct {
    int least_tier; /* an fp_tier */
    bool strict;
    bool for_pictures; /* frames will be fetched by what the probe found */

    fp_ints indices;
    const fp_probe *probe; /* of the latest row's video */
    /* Records of one video follow each other, and share its probes. One that was more thorough
     * than a row asks for must not answer it: the answer would depend on who had the row before. */
    struct {
        fp_probe probe;
        uint64_t version; /* of the video; 0 for none */
    } by_tier[FP_BY_DECODE + 1];
    fp_buffer scratch;
} fp_match;

/* Fills `indices`. A catalog's row has none, which is fine unless pictures are wanted. */
bool fp_match_read_indices(fp_match *match, const fp_row *row, fp_error *error);

/* Then: probes the row's video, and checks the record's facts and indices. */
bool fp_match_video(fp_match *match, const fp_row *row, fp_source *file, fp_error *error);

void fp_match_free(fp_match *match);

fp_task fp_verify_task(fp_match *match, bool lists_rejects);

#endif
