/* An application's fp_video: the command's, with the source and the answers that it owns. */
#ifndef FP_API_HANDLE_H
#define FP_API_HANDLE_H

#include "lib/analysis/analysis.h"
#include "lib/io/opener.h"
#include "lib/io/source.h"
#include "lib/video/count.h"
#include "lib/video/numbering.h"
#include "lib/video/video.h"

typedef struct {
    fp_video video; /* first, so that the two share an address */
    fp_opener opener;
    fp_source source; /* of memory or callbacks */
    fp_read_callbacks callbacks;

    fp_tier least_tier;
    const fp_count *count; /* the one made as it was opened, which numbers its frames */
    double *seconds;
    fp_analysis analysis;
    fp_analysis_info analysed; /* the latest answer, which points into that */
} fp_handle;

/* Also forgets the failure of an earlier call, which need not be this one's. NULL for no video. */
fp_handle *fp_handle_of(fp_video *video, fp_error *error);

/* A count that is at least as thorough as `least` and as the one that the video was opened with,
 * holds what is needed, and numbers the frames as that one does. Every draw starts here. */
static inline const fp_count *fp_handle_count(fp_handle *handle, fp_tier least, fp_needs needs,
                                              fp_error *error) {
    least = least > handle->least_tier ? least : handle->least_tier;
    return fp_recount(&handle->video, handle->count, least, needs, error);
}

#endif
