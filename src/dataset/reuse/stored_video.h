/* What an old catalog says of a video, and the few bytes in which that is kept. */
#ifndef FP_DATASET_REUSE_STORED_VIDEO_H
#define FP_DATASET_REUSE_STORED_VIDEO_H

#include "lib/io/source.h"
#include "table/parser.h"
#include "table/scores.h"
#include "text/buffer.h"

/* Start with a zeroed one. It keeps its memory from video to video. */
typedef struct {
    fp_version_label version;
    fp_video_info info; /* its strings belong to whatever it was read from */
    double start_time;
    fp_field_set optional; /* those of slow_reason, bytes and start_time that are known */
    fp_field_set prefixed; /* those of them whose name a column of the user's had too */
    bool has_clips;        /* the video decided the next two, and they passed their check */
    fp_ranges clips;
    fp_scores scores; /* all or none */
} fp_old_video;

/* Replaces the contents of `out`. */
void fp_old_video_pack(const fp_old_video *video, fp_buffer *out);

/* From what that wrote. */
void fp_old_video_unpack(fp_old_video *video, fp_text packed);

void fp_old_video_free(fp_old_video *video);

/* Whether a row of an old catalog is still as probe wrote it, and what it says. */

/* Start with a zeroed one. It keeps its memory from row to row. */
typedef struct {
    fp_old_video video;
    fp_text settings; /* the words of probed_with, but for the check */
    fp_buffer codec, slow_reason, words;
} fp_old_row;

/* Empty where the row has none. It lives in the parser. */
fp_text fp_old_row_version(fp_parser *parser);

/* For a catalog's row with a version, just parsed with the names of the optional fields reserved.
 * The result lasts as long as the parser's row. */
bool fp_old_row_read(fp_old_row *old, fp_parser *parser, fp_error *error);

void fp_old_row_free(fp_old_row *old);

#endif
