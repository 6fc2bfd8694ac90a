#include "lib/analysis/analysis.h"

#include "lib/analysis/measure.h"
#include "lib/analysis/scores.h"
#include "lib/util/limits.h"

typedef struct {
    const fp_cuts *cuts;
    const fp_count *count;
    double least_seconds;
    bool trims_transitions;
} fp_splitting;

static bool add(fp_ranges *shots, fp_range shot) {
    if (!FP_TRY_RESERVE(shots, 1))
        return false;
    shots->at[shots->count++] = shot;
    return true;
}

/* As clip_seconds would say it, which has six decimals. */
static bool is_long_enough(const fp_splitting *s, fp_range shot) {
    return shot.end > shot.start && fp_seconds_of(s->count, shot) + 5e-7 >= s->least_seconds;
}

/* The first cut that ends after a frame. */
static const fp_cut *first_after(const fp_cuts *cuts, int64_t frame) {
    size_t low = 0, high = cuts->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (cuts->at[middle].blend.end <= frame)
            low = middle + 1;
        else
            high = middle;
    }
    return low < cuts->count ? &cuts->at[low] : NULL;
}

static const fp_cut *next_cut(const fp_cuts *cuts, const fp_cut *cut) {
    return cut + 1 < cuts->at + cuts->count ? cut + 1 : NULL;
}

/* The shots cover the range. */
static bool split_at_cuts(const fp_splitting *s, fp_range range, fp_ranges *shots) {
    const fp_cut *chosen = NULL; /* it holds unless a stronger one follows too soon */
    int64_t start = range.start;
    for (const fp_cut *cut = first_after(s->cuts, start); cut; cut = next_cut(s->cuts, cut)) {
        if (!is_long_enough(s, (fp_range){cut->frame, range.end}))
            break;
        if (!is_long_enough(s, (fp_range){start, cut->frame}))
            continue;
        if (chosen && is_long_enough(s, (fp_range){chosen->frame, cut->frame})) {
            if (!add(shots, (fp_range){start, chosen->frame}))
                return false;
            start = chosen->frame;
            chosen = cut;
        } else if (!chosen || cut->strength > chosen->strength) {
            chosen = cut;
        }
    }
    if (chosen && !add(shots, (fp_range){start, chosen->frame}))
        return false;
    return add(shots, (fp_range){chosen ? chosen->frame : start, range.end});
}

/* What is too short between two transitions is left out with them, unless there is nothing else. */
static bool split_without_transitions(const fp_splitting *s, fp_range clip, fp_ranges *shots) {
    size_t count_before = shots->count;
    fp_range longest = {0};
    const fp_cut *cut = first_after(s->cuts, clip.start);
    for (int64_t start = clip.start; start < clip.end;) {
        while (cut && cut->blend.start < clip.end && cut->blend.start == cut->blend.end)
            cut = next_cut(s->cuts, cut);
        fp_range between = {start, cut ? FP_MIN(cut->blend.start, clip.end) : clip.end};
        if (is_long_enough(s, between) && !split_at_cuts(s, between, shots))
            return false;
        if (between.end - between.start > longest.end - longest.start)
            longest = between;
        start = cut ? cut->blend.end : clip.end;
        cut = cut ? next_cut(s->cuts, cut) : NULL;
    }
    return shots->count > count_before || add(shots, longest.end ? longest : clip);
}

static bool fp_split_clip(const fp_splitting *splitting, fp_range clip, fp_ranges *shots) {
    if (splitting->trims_transitions)
        return split_without_transitions(splitting, clip, shots);
    return split_at_cuts(splitting, clip, shots);
}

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
