/* Whether a manifest's record still fits its video. This is all of `verify`, and the first half
 * of `extract`. */
#ifndef FP_CLI_COMMANDS_MATCH_H
#define FP_CLI_COMMANDS_MATCH_H

#include "lib/video/video.h"
#include "table/row.h"
#include "text/buffer.h"

/* Start with the first group set and the rest zeroed. */
typedef struct {
    int least_tier; /* an fp_tier */
    bool strict;
    bool for_pictures; /* frames will be fetched by the count */

    bool has_doubt;
    uint64_t doubted_version; /* of the latest object whose index a fetch has found wanting */

    /* Records of one video follow each other, and share its counts. */
    fp_video video;
    const fp_count *count; /* that the latest record was checked against */
    fp_buffer scratch;
} fp_match;

/* Replaces `indices`. A catalog's row has none, which is fine unless pictures are wanted. */
bool fp_match_read_indices(fp_match *match, const fp_row *row, fp_ints *indices, fp_error *error);

/* Then: counts the row's video, and checks the record's facts and indices. */
bool fp_match_video(fp_match *match, const fp_row *row, const fp_ints *indices, fp_source *source,
                    fp_error *error);

/* After a mismatch: makes the next match of the video scan it. False where the last one did. */
bool fp_match_doubt_index(fp_match *match);

/* Then only a decode can say which frames there are. */
bool fp_records_decode_errors(const fp_facts *recorded);

void fp_match_free(fp_match *match);

#endif
