#include "lib/analysis/analysis.h"

#include "lib/analysis/pass.h"
#include "lib/analysis/shots.h"
#include "lib/util/limits.h"

static bool can_serve(const fp_findings *findings, const fp_video *video, const fp_count *count,
                      fp_search wanted) {
    if (!findings->video)
        return false;
    if (findings->video != video || findings->turns != video->turns ||
        findings->frames != count->info.frames)
        return false;
    if (wanted.takes_readings && !findings->search.takes_readings)
        return false;
    /* Above the default, the sensitivity changes which frames the readings come from. */
    double had = findings->search.sensitivity;
    return wanted.sensitivity ? wanted.sensitivity == had : had <= FP_DEFAULT_SENSITIVITY;
}

/* The cheapest count leads the pass wherever it agrees, so that --count changes no finding. */
static const fp_count *count_to_go_by(fp_video *video, const fp_count *count, fp_error *error) {
    const fp_count *cheapest = fp_video_count(video, FP_BY_INDEX, FP_NEEDS_COUNT, error);
    if (!cheapest)
        return NULL;
    return cheapest->info.frames == count->info.frames ? cheapest : count;
}

static bool find(fp_findings *findings, fp_video *video, const fp_count *count, fp_search search,
                 fp_error *error) {
    if (can_serve(findings, video, count, search))
        return true;
    findings->video = NULL;
    findings->search = search;
    findings->cuts.count = findings->readings.count = 0;
    if (!fp_run_pass(findings, video, count, error))
        return false;
    findings->video = video;
    findings->turns = video->turns;
    findings->frames = count->info.frames;
    return true;
}

static bool make_clips(fp_analysis *analysis, const fp_count *count,
                       const fp_analysis_settings *settings, const fp_ranges *given,
                       fp_error *error) {
    fp_ranges *clips = &analysis->clips;
    clips->count = 0;
    if (!settings->detects_scenes) {
        if (given->count && !FP_TRY_RESERVE(clips, given->count))
            return fp_out_of_memory(error);
        for (; clips->count < given->count; clips->count++)
            clips->at[clips->count] = given->at[clips->count];
        return true;
    }
    fp_splitting splitting = {.cuts = &analysis->findings->cuts,
                              .count = count,
                              .least_seconds = settings->min_scene_seconds,
                              .trims_transitions = settings->trims_transitions};
    for (size_t i = 0; i < FP_MAX(given->count, 1); i++) {
        fp_range clip = given->count ? given->at[i] : (fp_range){0, count->info.frames};
        if (!fp_split_clip(&splitting, clip, clips))
            return fp_out_of_memory(error);
        if (clips->count > FP_MAX_CLIPS)
            return fp_fail(error, FP_BAD_CLIP, "its shots are past the limit of %d clips",
                           FP_MAX_CLIPS);
    }
    return true;
}

static bool make_scores(fp_analysis *analysis, const fp_count *count, fp_error *error) {
    const fp_ranges *clips = &analysis->clips;
    size_t values = FP_MAX(clips->count, 1);
    for (fp_score score = 0; score < FP_SCORE_COUNT; score++) {
        fp_reals *list = &analysis->scores[score];
        list->count = 0;
        if (!FP_TRY_RESERVE(list, values))
            return fp_out_of_memory(error);
        for (; list->count < values; list->count++) {
            fp_range clip =
                clips->count ? clips->at[list->count] : (fp_range){0, count->info.frames};
            list->at[list->count] = fp_score_of(score, analysis->findings, count, clip);
        }
    }
    return true;
}

/* As the pictures are: mirrored from top to bottom, and then turned clockwise. */
static fp_box make_upright(fp_box box, const fp_count *count) {
    int width = count->width, height = count->height;
    if (count->warnings & FP_MIRRORED)
        box.top = height - box.top - box.height;
    for (int turned = 0; turned < count->rotation; turned += 90) {
        box = (fp_box){.left = height - box.top - box.height,
                       .top = box.left,
                       .width = box.height,
                       .height = box.width};
        int old_width = width;
        width = height;
        height = old_width;
    }
    return box;
}

bool fp_analyse(fp_analysis *analysis, fp_video *video, const fp_count *count,
                const fp_analysis_settings *settings, const fp_ranges *given, fp_error *error) {
    if (!analysis->findings)
        analysis->findings = calloc(1, sizeof *analysis->findings);
    if (!analysis->findings)
        return fp_out_of_memory(error);
    fp_search search = {.sensitivity = settings->detects_scenes ? settings->sensitivity : 0,
                        .takes_readings = settings->gives_scores};
    count = count_to_go_by(video, count, error);
    if (!count || !find(analysis->findings, video, count, search, error))
        return false;
    if (!make_clips(analysis, count, settings, given, error))
        return false;
    if (!settings->gives_scores)
        return true;
    fp_box box = make_upright(analysis->findings->content, count);
    const int64_t sides[] = {box.left, box.top, box.width, box.height};
    memcpy(analysis->content_box, sides, sizeof sides);
    return make_scores(analysis, count, error);
}

void fp_analysis_free(fp_analysis *analysis) {
    free(analysis->clips.at);
    for (fp_score score = 0; score < FP_SCORE_COUNT; score++)
        free(analysis->scores[score].at);
    if (analysis->findings) {
        free(analysis->findings->cuts.at);
        free(analysis->findings->readings.at);
    }
    free(analysis->findings);
}
