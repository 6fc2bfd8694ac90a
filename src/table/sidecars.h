/* Files that accompany a video: sidecars, such as a caption with the same stem, which become
 * columns of its row; and the scene lists of PySceneDetect, which become its clips. */
#ifndef FP_TABLE_SIDECARS_H
#define FP_TABLE_SIDECARS_H

#include "lib/io/opener.h"
#include "table/parser.h"
#include "table/stream.h"

/* Zero it before use. It keeps its memory from row to row. */
typedef struct {
    fp_opener opener; /* separate from the video's opener, whose file stays open */
    fp_buffer path, values;
} fp_sidecars;

/* Adds a cell to the parser's row for each extension of --sidecars. The cell is null if there is no
 * such file. Paths are opened with the settings of `like`. */
bool fp_sidecars_attach(fp_sidecars *sidecars, const fp_opener *like, fp_parser *parser,
                        fp_error *error);

/* Call this once the row's video is open. It fails if the video's archive was replaced after the
 * sidecars were read from it. Both openers then reopen the archive. */
bool fp_sidecars_check_version(fp_sidecars *sidecars, fp_opener *of_video, fp_error *error);

void fp_sidecars_free(fp_sidecars *sidecars);

/* Sets the clips of the parser's row from the file that --scenes names for it. That file is the CSV
 * that PySceneDetect's list-scenes writes. */
bool fp_scenes_attach(fp_parser *parser, fp_error *error);

/* Reads such a CSV from an open stream. The scenes replace the contents of `bounds`. */
bool fp_scenes_read(fp_stream *stream, fp_clip_bounds *bounds, fp_error *error);

#endif
