/* Later records of a video that need the same GOPs as the current one get their files from its
 * decode. When their turn comes, they find them there. */
#ifndef FP_CLI_COMMANDS_EXTRACT_AHEAD_H
#define FP_CLI_COMMANDS_EXTRACT_AHEAD_H

#include "cli/pictures/files.h"
#include "dataset/match.h"
#include "job/pool/task.h"

/* Each may hold two descriptors. */
enum { FP_MOST_SHARING_RECORDS = 128 };

/* Start with a zeroed one. */
typedef struct {
    fp_picture_files records[FP_MOST_SHARING_RECORDS]; /* the current one, then later ones */
    fp_ints indices[FP_MOST_SHARING_RECORDS];
    fp_picture_pass pass;
    fp_parser parser;
    uint64_t unshared_version; /* of a video whose records must go alone */
} fp_extract_ahead;

/* Writes what the first of `records` misses, which `match` has just checked. */
bool fp_extract_with_followers(fp_extract_ahead *ahead, fp_match *match, const fp_work *work,
                               fp_error *error);

void fp_extract_ahead_free(fp_extract_ahead *ahead);

#endif
