/* The public functions that open videos and object stores, and that give a video's facts, times and
 * keyframes. */
#include <stdlib.h>

#include "framepick.h"
#include "lib/api/api.h"
#include "lib/io/source.h"
#include "lib/remote/remote.h"
#include "lib/video/video.h"

const char *fp_version(void) {
    return PACKAGE_VERSION;
}

/* Videos --------------------------------------------------------------------------------------- */

fp_handle *fp_handle_of(fp_video *video, fp_error *error) {
    if (video)
        video->source->failure = 0;
    else
        fp_error_set(error, FP_BAD_ARGUMENT, "the video is NULL");
    return (fp_handle *)video;
}

/* Copies the caller's options. One that was compiled before `remote` or `threads` existed has a
 * shorter struct, and the missing members become zero. */
static bool take_options(const fp_open_options *given, fp_open_options *options, fp_error *error) {
    *options = (fp_open_options){0};
    if (!given)
        return true;
    size_t size;
    memcpy(&size, given, sizeof size);
    bool is_old_size =
        size == offsetof(fp_open_options, remote) || size == offsetof(fp_open_options, threads);
    if (!is_old_size && !fp_check_struct_size(size, sizeof *options, "fp_open_options", error))
        return false;
    memcpy(options, given, size);
    if ((unsigned)options->least_tier > FP_BY_DECODE)
        return fp_bad_argument(error, "least_tier is no fp_tier");
    if (options->threads < 0 || options->threads > FP_MAX_THREADS)
        return fp_bad_argument(error, "threads is %d, not from 1 to %d", options->threads,
                               FP_MAX_THREADS);
    return true;
}

/* Where a video's bytes come from. Only one member is set. */
typedef struct {
    const char *path;
    const fp_read_callbacks *callbacks;
    fp_bytes memory;
} origin;

static fp_source *open_source(fp_handle *handle, origin from, fp_heartbeat heartbeat,
                              fp_error *error) {
    if (from.path) {
        handle->opener.heartbeat = heartbeat;
        return fp_opener_open(&handle->opener, fp_text_of(from.path), (fp_listing_hint){0}, error);
    }
    if (from.callbacks) {
        handle->callbacks = *from.callbacks;
        handle->source = fp_source_of_callbacks(&handle->callbacks);
    } else {
        handle->source = fp_source_of_memory(from.memory.data, from.memory.size);
    }
    handle->source.heartbeat = heartbeat;
    return &handle->source;
}

static bool count(fp_handle *handle, origin from, const fp_open_options *options, fp_error *error) {
    fp_heartbeat heartbeat = {.call = options->heartbeat, .context = options->context};
    handle->opener.remote = options->remote;
    fp_source *source = open_source(handle, from, heartbeat, error);
    if (!source)
        return false;
    handle->video.threads = options->threads;
    fp_video_start(&handle->video, source);
    handle->least_tier = fp_least_tier(options->least_tier, options->strict);
    handle->count = fp_video_count(&handle->video, handle->least_tier, FP_NEEDS_COUNT, error);
    if (!handle->count)
        return false;
    return !options->strict || fp_check_undamaged(handle->count, error);
}

static fp_video *open_video(origin from, const fp_open_options *given, fp_error *error) {
    fp_open_options options;
    if (!take_options(given, &options, error))
        return NULL;
    fp_handle *handle = calloc(1, sizeof *handle);
    if (!handle) {
        fp_error_set(error, FP_UNREADABLE, FP_OUT_OF_MEMORY);
        return NULL;
    }
    if (fp_end_call(count(handle, from, &options, error), error))
        return &handle->video;
    fp_video_close(&handle->video);
    return NULL;
}

fp_video *fp_video_open(const char *path, const fp_open_options *options, fp_error *error) {
    fp_error spare;
    error = fp_begin_call(error, &spare);
    if (path)
        return open_video((origin){.path = path}, options, error);
    fp_error_set(error, FP_BAD_ARGUMENT, "the path is NULL");
    return NULL;
}

fp_video *fp_video_open_memory(const void *data, size_t size, const fp_open_options *options,
                               fp_error *error) {
    fp_error spare;
    error = fp_begin_call(error, &spare);
    if ((data || !size) && size <= INT64_MAX)
        return open_video((origin){.memory = {data, size}}, options, error);
    fp_error_set(error, FP_BAD_ARGUMENT, "the data is NULL, or its size is out of range");
    return NULL;
}

static bool check_callbacks(const fp_read_callbacks *callbacks, fp_error *error) {
    if (!callbacks)
        return fp_bad_argument(error, "the callbacks are NULL");
    if (!fp_check_struct_size(callbacks->struct_size, sizeof *callbacks, "fp_read_callbacks",
                              error))
        return false;
    if (!callbacks->read_at || callbacks->size < 0)
        return fp_bad_argument(error, "the callbacks need read_at, and the video's size");
    return true;
}

fp_video *fp_video_open_source(const fp_read_callbacks *callbacks, const fp_open_options *options,
                               fp_error *error) {
    fp_error spare;
    error = fp_begin_call(error, &spare);
    if (!check_callbacks(callbacks, error))
        return NULL;
    return open_video((origin){.callbacks = callbacks}, options, error);
}

void fp_video_close(fp_video *video) {
    if (!video)
        return;
    fp_handle *handle = (fp_handle *)video;
    fp_analysis_free(&handle->analysis);
    fp_video_free(video);
    fp_opener_free(&handle->opener);
    free(handle->seconds);
    free(handle);
}

const fp_video_info *fp_video_get_info(const fp_video *video) {
    return video ? &((const fp_handle *)video)->count->info : NULL;
}

static const fp_timeline *timeline_of(fp_video *video, fp_needs needs, bool has_outputs,
                                      fp_error *error) {
    if (!has_outputs) {
        fp_error_set(error, FP_BAD_ARGUMENT, "a place for the result is NULL");
        return NULL;
    }
    fp_handle *handle = fp_handle_of(video, error);
    if (!handle)
        return NULL;
    const fp_count *count = fp_handle_count(handle, FP_BY_INDEX, needs, error);
    return count ? &count->timeline : NULL;
}

bool fp_video_get_times(fp_video *video, const double **seconds, size_t *count, fp_error *error) {
    fp_error spare;
    error = fp_begin_call(error, &spare);
    const fp_timeline *timeline = timeline_of(video, FP_NEEDS_TIMES, seconds && count, error);
    if (!timeline)
        return false;
    fp_handle *handle = (fp_handle *)video;
    if (!handle->seconds) {
        handle->seconds = calloc(timeline->times.count, sizeof *handle->seconds);
        if (!handle->seconds)
            return fp_out_of_memory(error);
        for (size_t frame = 0; frame < timeline->times.count; frame++)
            handle->seconds[frame] = fp_timeline_seconds(timeline, (int64_t)frame);
    }
    *seconds = handle->seconds;
    *count = timeline->times.count;
    return fp_end_call(true, error);
}

bool fp_video_get_keyframes(fp_video *video, const int64_t **indices, size_t *count,
                            fp_error *error) {
    fp_error spare;
    error = fp_begin_call(error, &spare);
    const fp_timeline *timeline = timeline_of(video, FP_NEEDS_KEYFRAMES, indices && count, error);
    if (!timeline)
        return false;
    *indices = timeline->keyframes.at;
    *count = timeline->keyframes.count;
    return fp_end_call(true, error);
}

/* Object stores -------------------------------------------------------------------------------- */

static bool check_remote_options(const fp_remote_options *options, fp_error *error) {
    if (!options)
        return fp_bad_argument(error, "the options are NULL");
    if (!fp_check_struct_size(options->struct_size, sizeof *options, "fp_remote_options", error))
        return false;
    for (size_t i = 0; i < options->prefix_count; i++)
        if (!options->prefixes || !options->prefixes[i])
            return fp_bad_argument(error, "a prefix is NULL");
    if (options->timeout_seconds >= 0)
        return true;
    return fp_bad_argument(error, "timeout_seconds is negative");
}

fp_remote *fp_remote_new(const fp_remote_options *options, fp_error *error) {
    fp_error spare;
    error = fp_begin_call(error, &spare);
    if (!check_remote_options(options, error))
        return NULL;
    double seconds =
        options->timeout_seconds ? options->timeout_seconds : FP_DEFAULT_REMOTE_TIMEOUT_SECONDS;
    fp_remote *remote = fp_remote_create(options->prefixes, options->prefix_count, seconds, error);
    fp_end_call(remote, error);
    return remote;
}

void fp_remote_free(fp_remote *remote) {
    fp_remote_destroy(remote);
}
