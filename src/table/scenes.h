/* Clips from the CSV that PySceneDetect's list-scenes writes for a video. */
#ifndef FP_TABLE_SCENES_H
#define FP_TABLE_SCENES_H

#include "table/parser.h"
#include "table/stream.h"

/* Gives the row just parsed the clips of the file that --scenes names for it. */
bool fp_scenes_attach(fp_parser *parser, fp_error *error);

/* Replaces the contents of `bounds` with the scenes in an open stream. */
bool fp_scenes_read(fp_stream *stream, fp_clip_bounds *bounds, fp_error *error);

#endif
