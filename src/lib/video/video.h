/* What a video holds, from the cheapest tier of counting that is sure. */
#ifndef FP_VIDEO_VIDEO_H
#define FP_VIDEO_VIDEO_H

#include "lib/container/container.h"
#include "lib/container/mp4/track.h"
#include "lib/util/error.h"
#include "lib/video/count.h"

/* Start with a zeroed one. It keeps its memory from file to file. */
typedef struct {
    fp_facts facts;
    fp_count count;
    fp_container container;
    fp_reader reader;
    fp_index_entries samples;
    fp_buffer warnings;
    const char *decodable; /* the codec whose decoder was last looked for, and found */
} fp_probe;

/* Fills `facts` and `count`, with no tier below `least`. The timeline can be trusted as far as
 * `needs` (FP_NEEDS_ flags) asks. */
bool fp_probe_file(fp_probe *probe, fp_source *file, fp_tier least, unsigned needs,
                   fp_error *error);

/* What --strict adds: fails if the probed file is damaged. */
bool fp_probe_is_whole(const fp_probe *probe, fp_error *error);

void fp_probe_free(fp_probe *probe);

/* Appends the versions of the FFmpeg libraries in use. */
void fp_put_ffmpeg_version(fp_buffer *out);

#endif
