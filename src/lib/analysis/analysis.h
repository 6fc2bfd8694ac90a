/* A video's shots and their scores.
 *
 * The video is decoded once (measure.c). Each frame that is not skipped becomes a thumbnail, and
 * joins a short history. The cut detector (cuts.c) and the scores (score.h) read that history, and
 * leave a list of cuts and a few readings a second. analysis.c then splits the given clips at those
 * cuts, and scores each resulting clip from its readings. */
#ifndef FP_ANALYSIS_ANALYSIS_H
#define FP_ANALYSIS_ANALYSIS_H

#include "lib/analysis/score.h"
#include "lib/video/video.h"

#define FP_DEFAULT_SENSITIVITY 1
#define FP_LEAST_SENSITIVITY 0.1
#define FP_MOST_SENSITIVITY 10
#define FP_DEFAULT_MIN_SCENE_SECONDS 0.3
#define FP_LEAST_MAX_SCENE_SECONDS 0.001

typedef struct {
    bool detects_scenes, gives_scores;
    double max_scene_seconds; /* a longer clip is split into equal parts; 0 for no limit */
    /* The rest applies only with `detects_scenes`. */
    double sensitivity; /* a higher one finds more cuts */
    double min_scene_seconds;
    bool trims_transitions; /* leave the frames of fades and dissolves out of the shots */
} fp_analysis_settings;

static inline bool fp_analysis_decodes(const fp_analysis_settings *settings) {
    return settings->detects_scenes || settings->gives_scores;
}

static inline bool fp_analysis_splits(const fp_analysis_settings *settings) {
    return settings->detects_scenes || settings->max_scene_seconds > 0;
}

typedef struct {
    double *at;
    size_t count, capacity;
} fp_reals;

typedef struct {
    fp_rect *at;
    size_t count, capacity;
} fp_rects;

/* Start with a zeroed one. It keeps its memory from video to video. */
typedef struct {
    /* The shots or their parts: at least one. If nothing splits, the clips that were given. */
    fp_ranges clips;
    fp_ints origins; /* for each of them, the number of the given clip that holds it */
    /* With `gives_scores`: each score's value for each clip, or one value for the whole video if
     * there are no clips. No value has more than six decimals. */
    fp_reals scores[FP_SCORE_COUNT];
    /* With `gives_scores`: the part inside the black bars, as its left, top, width and height in
     * pixels of the upright picture. */
    int64_t content_box[4];
    fp_rects boxes; /* the same inside each clip's own bars, as many as there are scores */

    fp_ranges shots;                 /* of one given clip */
    struct fp_analysis_cache *cache; /* the measurements of the latest video */
} fp_analysis;

/* `count` must be the video's, but its times need not have been checked. `given` holds resolved
 * clips, or is empty for the whole video. A second call for the same video decodes nothing, unless
 * it adds scenes or scores, or has another sensitivity. */
bool fp_analyse(fp_analysis *analysis, fp_video *video, const fp_count *count,
                const fp_analysis_settings *settings, const fp_ranges *given, fp_error *error);

void fp_analysis_free(fp_analysis *analysis);

#endif
