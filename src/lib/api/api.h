/* What the functions of include/framepick.h share.
 *
 * They are thin layers over the rest of lib/. Each one starts with fp_begin_call, checks the
 * application's arguments, which the inner layers take on trust, and ends with fp_end_call. */
#ifndef FP_API_API_H
#define FP_API_API_H

#include "lib/analysis/analysis.h"
#include "lib/io/opener.h"
#include "lib/io/source.h"
#include "lib/util/error.h"
#include "lib/util/limits.h"
#include "lib/video/count/count.h"
#include "lib/video/pictures.h"
#include "lib/video/video.h"

static inline void fp_clear_error(fp_error *error) {
    error->cause = FP_OK;
    error->message[0] = '\0';
}

/* Clears and returns the error to fill: the caller's, or `spare` if the caller passed NULL. */
static inline fp_error *fp_begin_call(fp_error *error, fp_error *spare) {
    error = error ? error : spare;
    fp_clear_error(error);
    return error;
}

/* Returns `ok`. On success it clears the error, which an abandoned attempt may have filled. */
static inline bool fp_end_call(bool ok, fp_error *error) {
    if (ok)
        fp_clear_error(error);
    return ok;
}

/* Accepts only this release's size. For a struct that has grown since an earlier release, the
 * caller must accept the earlier sizes before it calls this. */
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

/* What an application's fp_video points to: the inner video, its source, and the memory of the
 * results that were returned for it. */
typedef struct {
    fp_video video; /* first, so that the two share an address */
    fp_opener opener;
    fp_source source; /* for a video in memory or behind callbacks */
    fp_read_callbacks callbacks;

    fp_tier least_tier;
    const fp_count *count; /* made when it was opened; all frame indices refer to it */
    double *seconds;       /* the result of fp_video_get_times, or NULL */
    fp_analysis analysis;
    fp_analysis_info analysed; /* the result of fp_video_analyse; points into `analysis` */
} fp_handle;

/* The handle of a video, or NULL with an error if `video` is NULL. It also clears any read failure
 * of an earlier call, so that this call does not report it. */
fp_handle *fp_handle_of(fp_video *video, fp_error *error);

/* The arguments of one call of fp_video_read_frames. */
typedef struct {
    const int64_t *indices;
    size_t count;
    const fp_shape *shape;
    uint8_t *rgb;
    size_t size;
} fp_view;

/* Does several such calls with one decode. */
bool fp_read_views(fp_video *video, const fp_view *views, size_t count, fp_error *error);

/* A count that meets `needs`, is at least as thorough as `least` and as the handle's least_tier,
 * and numbers the frames as the handle's own count does. Every draw from a video starts here. */
static inline const fp_count *fp_handle_count(fp_handle *handle, fp_tier least, fp_needs needs,
                                              fp_error *error) {
    least = least > handle->least_tier ? least : handle->least_tier;
    return fp_recount(&handle->video, handle->count, least, needs, error);
}

#endif
