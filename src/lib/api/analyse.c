/* The public function for scenes and scores. */
#include <stdlib.h>

#include "lib/api/api.h"
#include "lib/sampler/clips.h"

/* Copies the options, which may be release 1.1's shorter struct. */
static bool read_options(const fp_analysis_options *given, fp_analysis_options *options,
                         fp_error *error) {
    if (!given)
        return fp_bad_argument(error, "the options are NULL");
    size_t size;
    memcpy(&size, given, sizeof size);
    bool is_earlier = size == offsetof(fp_analysis_options, max_scene_seconds);
    if (!is_earlier && !fp_check_struct_size(size, sizeof *options, "fp_analysis_options", error))
        return false;
    *options = (fp_analysis_options){0};
    memcpy(options, given, size);
    if (!options->detect_scenes && !options->scores)
        return fp_bad_argument(error, "the options ask for neither scenes nor scores");
    return fp_check_given_clips(options->clips, options->clip_count, error);
}

static bool check_range(const char *name, double value, double least, double most,
                        fp_error *error) {
    if (value >= least && value <= most)
        return true;
    return fp_bad_argument(error, "%s is not from %g to %g", name, least, most);
}

static bool read_settings(const fp_analysis_options *options, fp_analysis_settings *settings,
                          fp_error *error) {
    *settings = (fp_analysis_settings){
        .detects_scenes = options->detect_scenes,
        .gives_scores = options->scores,
        .max_scene_seconds = options->max_scene_seconds,
        .sensitivity = options->sensitivity == 0 ? FP_DEFAULT_SENSITIVITY : options->sensitivity,
        .min_scene_seconds =
            options->has_min_scene ? options->min_scene_seconds : FP_DEFAULT_MIN_SCENE_SECONDS,
        .trims_transitions = options->trim_transitions,
    };
    if (!check_range("the sensitivity", settings->sensitivity, FP_LEAST_SENSITIVITY,
                     FP_MOST_SENSITIVITY, error))
        return false;
    if (settings->max_scene_seconds != 0 &&
        !check_range("the longest scene", settings->max_scene_seconds, FP_LEAST_MAX_SCENE_SECONDS,
                     FP_MAX_SCENE_SECONDS, error))
        return false;
    return check_range("the shortest scene", settings->min_scene_seconds, 0, FP_MAX_SCENE_SECONDS,
                       error);
}

/* fp_analysis_info names its scores, so a new score reaches applications only once it has a member
 * at the end of that struct, and a line here. */
static void describe(const fp_analysis *analysis, bool has_scores, fp_analysis_info *info) {
    *info = (fp_analysis_info){.clips = analysis->clips.count ? analysis->clips.at : NULL,
                               .clip_count = analysis->clips.count};
    if (!has_scores)
        return;
    info->seconds = analysis->scores[FP_SCORE_SECONDS].at;
    info->motion = analysis->scores[FP_SCORE_MOTION].at;
    info->brightness = analysis->scores[FP_SCORE_BRIGHTNESS].at;
    info->sharpness = analysis->scores[FP_SCORE_SHARPNESS].at;
    info->score_count = analysis->scores[FP_SCORE_SECONDS].count;
    info->content_left = (int)analysis->content_box[0];
    info->content_top = (int)analysis->content_box[1];
    info->content_width = (int)analysis->content_box[2];
    info->content_height = (int)analysis->content_box[3];
    info->boxes = analysis->boxes.at;
}

static bool analyse(fp_handle *handle, const fp_analysis_options *asked, fp_error *error) {
    fp_analysis_options options;
    fp_analysis_settings settings;
    if (!read_options(asked, &options, error) || !read_settings(&options, &settings, error))
        return false;
    const fp_count *count = handle->count;
    fp_ranges given = {0};
    bool ok = fp_ranges_resolve(options.clips, options.clip_count, false, count->info.frames, NULL,
                                &given, error);
    if (ok)
        ok = fp_analyse(&handle->analysis, &handle->video, count, &settings, &given, error);
    free(given.at);
    if (ok)
        describe(&handle->analysis, settings.gives_scores, &handle->analysed);
    return ok;
}

const fp_analysis_info *fp_video_analyse(fp_video *video, const fp_analysis_options *options,
                                         fp_error *error) {
    fp_error spare;
    error = fp_begin_call(error, &spare);
    fp_handle *handle = fp_handle_of(video, error);
    if (!handle)
        return NULL;
    return fp_end_call(analyse(handle, options, error), error) ? &handle->analysed : NULL;
}
