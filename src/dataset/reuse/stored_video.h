/* What a catalog's row says of a video: read from the row and checked, then packed into a few bytes
 * until a worker needs it. */
#ifndef FP_DATASET_REUSE_STORED_VIDEO_H
#define FP_DATASET_REUSE_STORED_VIDEO_H

#include "lib/io/source.h"
#include "table/parser.h"
#include "table/scores.h"
#include "text/buffer.h"

/* Start with a zeroed one. It keeps its memory from video to video. */
typedef struct {
    fp_version_label version;
    fp_video_info info; /* its strings point into the fp_stored_row, or into the packed bytes */
    double start_time, pixel_aspect;
    double aspect;
    bool has_audio;
    fp_field_set optional; /* which of the fields of --add the row has, but for version */
    fp_field_set prefixed; /* which of those stand beside a user's column, such as input_bytes */
    bool has_clips;        /* the next two came from the video, and match their checksum */
    fp_ranges clips;
    fp_scores scores; /* all scores, or none */
} fp_stored_video;

/* Start with a zeroed one. It keeps its memory from row to row. */
typedef struct {
    fp_stored_video video;
    fp_text settings; /* the row's probed_with, without its check= */
    fp_buffer codec, slow_reason, expected_probed_with;
} fp_stored_row;

/* This and the next take the parser's current row. The parser's layout must reserve the names of
 * all optional fields. */
bool fp_row_has_version(fp_parser *parser);

/* Reads a row that has a version. Fails with FP_BAD_ROW if the row lacks a fact, or shows that it
 * was edited since probe wrote it. The result lasts as long as the parser's row. */
bool fp_stored_row_read(fp_stored_row *stored, fp_parser *parser, fp_error *error);

void fp_stored_row_free(fp_stored_row *stored);

/* Replaces the contents of `out`. The bytes never leave this run, so their layout may change. */
void fp_stored_video_pack(const fp_stored_video *video, fp_buffer *out);

/* `packed` must come from fp_stored_video_pack: it is not checked. */
void fp_stored_video_unpack(fp_stored_video *video, fp_text packed);

void fp_stored_video_free(fp_stored_video *video);

#endif
