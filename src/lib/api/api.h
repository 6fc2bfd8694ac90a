/* What every exported function does with its arguments. */
#ifndef FP_API_API_H
#define FP_API_API_H

#include "lib/analysis/analysis.h"
#include "lib/io/opener.h"
#include "lib/io/source.h"
#include "lib/util/error.h"
#include "lib/util/limits.h"
#include "lib/video/count.h"
#include "lib/video/numbering.h"
#include "lib/video/video.h"

static inline void fp_clear_error(fp_error *error) {
    error->cause = FP_OK;
    error->message[0] = '\0';
}

/* The error to fill, cleared: the caller's, or `spare` where that is NULL. */
static inline fp_error *fp_begin_call(fp_error *error, fp_error *spare) {
    error = error ? error : spare;
    fp_clear_error(error);
    return error;
}

/* Steps that are tried and given up on the way may have left a cause behind. */
static inline bool fp_end_call(bool ok, fp_error *error) {
    if (ok)
        fp_clear_error(error);
    return ok;
}

/* For a struct that has gained members, its reader takes the earlier sizes first. */
static inline bool fp_check_struct_size(size_t given, size_t ours, const char *type,
                                        fp_error *error) {
    if (given == ours)
        return true;
    return fp_bad_argument(error, "%s.struct_size is %zu, and libframepick %s knows only %zu", type,
                           given, fp_version(), ours);
}

static inline bool fp_check_given_clips(const fp_range *clips, size_t count, fp_error *error) {
    if (count > FP_MAX_CLIPS || (count && !clips))
        return fp_bad_argument(error, "the clips are NULL, or past the limit of %d", FP_MAX_CLIPS);
    return true;
}

/* An application's fp_video: the command's, with the source and the answers that it owns. */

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
