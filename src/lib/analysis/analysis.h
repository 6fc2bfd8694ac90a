/* A video's shots and their scores, from one pass over its pictures. */
#ifndef FP_ANALYSIS_ANALYSIS_H
#define FP_ANALYSIS_ANALYSIS_H

#include "lib/analysis/scores.h"
#include "lib/video/video.h"

#define FP_DEFAULT_SENSITIVITY 1
#define FP_LEAST_SENSITIVITY 0.1
#define FP_MOST_SENSITIVITY 10
#define FP_DEFAULT_MIN_SCENE_SECONDS 0.3

typedef struct {
    bool detects_scenes, gives_scores;
    /* The rest is for scenes. */
    double sensitivity; /* more finds more cuts */
    double min_scene_seconds;
    bool trims_transitions;
} fp_analysis_settings;

typedef struct {
    double *at;
    size_t count, capacity;
} fp_reals;

/* Start with a zeroed one. It keeps its memory from video to video. */
typedef struct {
    /* With scenes, the shots, of which there is at least one. Without, the clips that were given.
     */
    fp_ranges clips;
    /* With scores: a value for each clip, or one for the whole video where there is no clip. None
     * has more than six decimals. */
    fp_reals scores[FP_SCORE_COUNT];
    /* With scores: left, top, width and height, in pixels of the upright picture. */
    int64_t content_box[4];

    struct fp_findings *findings; /* of the latest pass, which serve other clips of its video too */
} fp_analysis;

/* `count` is the video's, and need not have trusted times. `given` holds resolved clips, or none
 * for the whole video. Another call for the same bytes decodes nothing, unless it asks for more or
 * has another sensitivity. */
bool fp_analyse(fp_analysis *analysis, fp_video *video, const fp_count *count,
                const fp_analysis_settings *settings, const fp_ranges *given, fp_error *error);

void fp_analysis_free(fp_analysis *analysis);

#endif
