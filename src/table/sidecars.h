/* Files beside a video that have its stem, such as its caption, as columns of its row. */
#ifndef FP_TABLE_SIDECARS_H
#define FP_TABLE_SIDECARS_H

#include "lib/io/opener.h"
#include "table/parser.h"
#include "table/stream.h"

/* Start with a zeroed one. It keeps its memory from row to row. */
typedef struct {
    fp_opener opener; /* its own, so that the video's stays as it is */
    fp_buffer path, values;
} fp_sidecars;

/* Gives the row just parsed a cell for each extension of --sidecars, which is null where there is
 * no such file. Paths are opened as `like` opens them. */
bool fp_sidecars_attach(fp_sidecars *sidecars, const fp_opener *like, fp_parser *parser,
                        fp_error *error);

/* Once the row's video is open: fails where its archive was replaced after the sidecars were read
 * from it. Both openers then turn to the new one. */
bool fp_sidecars_check_version(fp_sidecars *sidecars, fp_opener *of_video, fp_error *error);

void fp_sidecars_free(fp_sidecars *sidecars);

/* Clips from the CSV that PySceneDetect's list-scenes writes for a video. */

/* Gives the row just parsed the clips of the file that --scenes names for it. */
bool fp_scenes_attach(fp_parser *parser, fp_error *error);

/* Replaces the contents of `bounds` with the scenes in an open stream. */
bool fp_scenes_read(fp_stream *stream, fp_clip_bounds *bounds, fp_error *error);

#endif
