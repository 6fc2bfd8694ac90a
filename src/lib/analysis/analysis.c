#include "lib/analysis/analysis.h"

#include "lib/analysis/measure.h"
#include "lib/util/limits.h"

/* Splitting a clip into shots ------------------------------------------------------------------ */

typedef struct {
    const fp_cuts *cuts;
    const fp_count *count;
    double least_seconds;
} splitting;

static bool add_shot(fp_ranges *shots, fp_range shot) {
    if (!FP_TRY_RESERVE(shots, 1))
        return false;
    shots->at[shots->count++] = shot;
    return true;
}

/* The margin makes this agree with clip_seconds, which is rounded to six decimals. */
static bool is_long_enough(const splitting *s, fp_range shot) {
    return shot.end > shot.start && fp_range_seconds(s->count, shot) + 5e-7 >= s->least_seconds;
}

/* The first cut whose transition ends after `frame`, or NULL. */
static const fp_cut *first_after(const fp_cuts *cuts, int64_t frame) {
    size_t low = 0, high = cuts->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (cuts->at[middle].transition.end <= frame)
            low = middle + 1;
        else
            high = middle;
    }
    return low < cuts->count ? &cuts->at[low] : NULL;
}

static const fp_cut *next_cut(const fp_cuts *cuts, const fp_cut *cut) {
    return cut + 1 < cuts->at + cuts->count ? cut + 1 : NULL;
}

/* Appends shots that cover the whole range. A cut that would leave too short a shot is ignored. */
static bool split_at_cuts(const splitting *s, fp_range range, fp_ranges *shots) {
    const fp_cut *chosen = NULL; /* it is used, unless a stronger cut follows too soon */
    int64_t start = range.start;
    for (const fp_cut *cut = first_after(s->cuts, start); cut; cut = next_cut(s->cuts, cut)) {
        if (!is_long_enough(s, (fp_range){cut->frame, range.end}))
            break;
        if (!is_long_enough(s, (fp_range){start, cut->frame}))
            continue;
        if (chosen && is_long_enough(s, (fp_range){chosen->frame, cut->frame})) {
            if (!add_shot(shots, (fp_range){start, chosen->frame}))
                return false;
            start = chosen->frame;
            chosen = cut;
        } else if (!chosen || cut->strength > chosen->strength) {
            chosen = cut;
        }
    }
    if (chosen && !add_shot(shots, (fp_range){start, chosen->frame}))
        return false;
    return add_shot(shots, (fp_range){chosen ? chosen->frame : start, range.end});
}

/* Leaves out fades and dissolves, and any part between them that is too short for a shot. If that
 * would leave nothing, the longest part is kept, or else the whole clip. */
static bool split_without_transitions(const splitting *s, fp_range clip, fp_ranges *shots) {
    size_t count_before = shots->count;
    fp_range longest = {0};
    const fp_cut *cut = first_after(s->cuts, clip.start);
    for (int64_t start = clip.start; start < clip.end;) {
        while (cut && cut->transition.start < clip.end &&
               cut->transition.start == cut->transition.end)
            cut = next_cut(s->cuts, cut);
        fp_range between = {start, cut ? FP_MIN(cut->transition.start, clip.end) : clip.end};
        if (is_long_enough(s, between) && !split_at_cuts(s, between, shots))
            return false;
        if (between.end - between.start > longest.end - longest.start)
            longest = between;
        start = cut ? cut->transition.end : clip.end;
        cut = cut ? next_cut(s->cuts, cut) : NULL;
    }
    return shots->count > count_before || add_shot(shots, longest.end ? longest : clip);
}

/* Splitting a long shot into equal parts ------------------------------------------------------- */

static bool lasts_at_most(const fp_count *count, fp_range frames, double seconds) {
    return fp_range_seconds(count, frames) <= seconds + 5e-7;
}

/* The most frames at the start of a range, or at its end, that last at most `seconds`. It is at
 * least one, however long that is shown. */
static int64_t frames_within(const fp_count *count, fp_range range, bool at_end, double seconds) {
    int64_t low = 1, high = range.end - range.start;
    while (low < high) {
        int64_t frames = high - (high - low) / 2;
        fp_range part = at_end ? (fp_range){range.end - frames, range.end}
                               : (fp_range){range.start, range.start + frames};
        if (lasts_at_most(count, part, seconds))
            low = frames;
        else
            high = frames - 1;
    }
    return low;
}

/* Appends the fewest parts that are short enough, but stops past the limit of clips. They are made
 * from the last to the first, each as long as it may be, so each starts as early as it can. */
static bool add_longest_parts(const fp_count *count, fp_range shot, double most_seconds,
                              fp_ranges *clips) {
    size_t first = clips->count;
    while (shot.end > shot.start && clips->count <= FP_MAX_CLIPS) {
        fp_range part = {shot.end - frames_within(count, shot, true, most_seconds), shot.end};
        if (!add_shot(clips, part))
            return false;
        shot.end = part.start;
    }
    for (size_t a = first, b = clips->count - 1; a < b; a++, b--) {
        fp_range moved = clips->at[a];
        clips->at[a] = clips->at[b];
        clips->at[b] = moved;
    }
    return true;
}

/* Moves the parts' starts to equal steps in time, as far as no part gets too long. */
static void even_out(const fp_count *count, fp_range *parts, size_t part_count,
                     double most_seconds) {
    fp_range shot = {parts->start, parts[part_count - 1].end};
    double step_seconds = fp_range_seconds(count, shot) / (double)part_count;
    for (size_t i = 1; i < part_count; i++) {
        fp_range rest = {parts[i - 1].start, shot.end};
        int64_t even = shot.start + frames_within(count, shot, false, step_seconds * (double)i);
        int64_t earliest = FP_MAX(parts[i].start, rest.start + 1);
        int64_t latest = rest.start + frames_within(count, rest, false, most_seconds);
        parts[i - 1].end = parts[i].start = FP_MIN(FP_MAX(even, earliest), latest);
    }
}

static bool split_evenly(const fp_count *count, fp_range shot, double most_seconds,
                         fp_ranges *clips) {
    size_t first = clips->count;
    if (!most_seconds || first > FP_MAX_CLIPS)
        return add_shot(clips, shot);
    if (!add_longest_parts(count, shot, most_seconds, clips))
        return false;
    even_out(count, clips->at + first, clips->count - first, most_seconds);
    return true;
}

/* Measuring each video only once --------------------------------------------------------------- */

struct fp_analysis_cache {
    fp_measurements measurements;
    /* Which video they are of. `video` is NULL unless they are complete. */
    const fp_video *video;
    uint64_t generation;
    int64_t frames;
};

static bool is_cached(const struct fp_analysis_cache *cache, const fp_video *video,
                      const fp_count *count, fp_measure_request wanted) {
    if (!cache->video || cache->video != video)
        return false;
    if (cache->generation != video->generation || cache->frames != count->info.frames)
        return false;
    fp_measure_request had = cache->measurements.request;
    if (wanted.takes_readings && !had.takes_readings)
        return false;
    if (wanted.sensitivity)
        return wanted.sensitivity == had.sensitivity;
    /* A sensitivity above the default changes which frames the readings come from. */
    return had.sensitivity <= FP_DEFAULT_SENSITIVITY;
}

static bool fill_cache(struct fp_analysis_cache *cache, fp_video *video, const fp_count *count,
                       fp_measure_request request, fp_error *error) {
    if (is_cached(cache, video, count, request))
        return true;
    cache->video = NULL;
    if (!fp_measure_video(&cache->measurements, video, count, request, error))
        return false;
    cache->video = video;
    cache->generation = video->generation;
    cache->frames = count->info.frames;
    return true;
}

/* The decode follows the cheapest count whenever that has the same number of frames, so that
 * --count changes no cut or score. */
static const fp_count *choose_count(fp_video *video, const fp_count *count, fp_error *error) {
    const fp_count *cheapest = fp_video_count(video, FP_BY_INDEX, FP_NEEDS_COUNT, error);
    if (!cheapest)
        return NULL;
    return cheapest->info.frames == count->info.frames ? cheapest : count;
}

/* Clips and scores from the measurements ------------------------------------------------------- */

/* Fills `shots` with those of one given clip. */
static bool find_shots(fp_analysis *analysis, const fp_count *count,
                       const fp_analysis_settings *settings, fp_range clip) {
    splitting s = {.cuts = &analysis->cache->measurements.cuts,
                   .count = count,
                   .least_seconds = settings->min_scene_seconds};
    analysis->shots.count = 0;
    if (!settings->detects_scenes)
        return add_shot(&analysis->shots, clip);
    if (settings->trims_transitions)
        return split_without_transitions(&s, clip, &analysis->shots);
    return split_at_cuts(&s, clip, &analysis->shots);
}

static bool add_parts(fp_analysis *analysis, const fp_count *count, double most_seconds,
                      size_t origin) {
    for (size_t i = 0; i < analysis->shots.count; i++)
        if (!split_evenly(count, analysis->shots.at[i], most_seconds, &analysis->clips))
            return false;
    while (analysis->origins.count < analysis->clips.count)
        if (!fp_ints_try_add(&analysis->origins, (int64_t)origin))
            return false;
    return true;
}

static bool make_clips(fp_analysis *analysis, const fp_count *count,
                       const fp_analysis_settings *settings, const fp_ranges *given,
                       fp_error *error) {
    analysis->clips.count = analysis->origins.count = 0;
    if (!given->count && !fp_analysis_splits(settings))
        return true;
    for (size_t i = 0; i < FP_MAX(given->count, 1); i++) {
        fp_range clip = given->count ? given->at[i] : (fp_range){0, count->info.frames};
        if (!find_shots(analysis, count, settings, clip))
            return fp_out_of_memory(error);
        if (!add_parts(analysis, count, settings->max_scene_seconds, i))
            return fp_out_of_memory(error);
        if (analysis->clips.count > FP_MAX_CLIPS)
            return fp_fail(error, FP_BAD_CLIP, "its shots are past the limit of %d clips",
                           FP_MAX_CLIPS);
    }
    return true;
}

/* Transforms the box like the pictures: flipped vertically, and then rotated clockwise. */
static fp_rect make_upright(fp_rect box, const fp_count *count) {
    int width = count->width, height = count->height;
    if (count->warnings & FP_MIRRORED)
        box.top = height - box.top - box.height;
    for (int turned = 0; turned < count->rotation; turned += 90) {
        box = (fp_rect){.left = height - box.top - box.height,
                        .top = box.left,
                        .width = box.height,
                        .height = box.width};
        int old_width = width;
        width = height;
        height = old_width;
    }
    return box;
}

static bool make_scores(fp_analysis *analysis, const fp_count *count, fp_error *error) {
    const fp_measurements *measured = &analysis->cache->measurements;
    const fp_ranges *clips = &analysis->clips;
    size_t clip_count = FP_MAX(clips->count, 1);
    for (fp_score score = 0; score < FP_SCORE_COUNT; score++) {
        fp_reals *values = &analysis->scores[score];
        values->count = 0;
        if (!FP_TRY_RESERVE(values, clip_count))
            return fp_out_of_memory(error);
        values->count = clip_count;
    }
    analysis->boxes.count = 0;
    if (!FP_TRY_RESERVE(&analysis->boxes, clip_count))
        return fp_out_of_memory(error);
    fp_scored_clip clip = {.count = count, .reading_frames = measured->reading_frames.at};
    for (size_t i = 0; i < clip_count; i++) {
        clip.frames = clips->count ? clips->at[i] : (fp_range){0, count->info.frames};
        fp_rect box = fp_measured_box(measured, clip.frames);
        analysis->boxes.at[analysis->boxes.count++] = make_upright(box, count);
        clip.content_share = fmin((double)box.width * box.height / count->width / count->height, 1);
        clip.has_own_bars = !fp_same_rect(box, measured->content);
        clip.first = fp_ints_rank(&measured->reading_frames, clip.frames.start);
        clip.end = fp_ints_rank(&measured->reading_frames, clip.frames.end);
        for (fp_score score = 0; score < FP_SCORE_COUNT; score++) {
            clip.readings = measured->readings[score].at;
            analysis->scores[score].at[i] = fp_score_clip(score, &clip);
        }
    }
    return true;
}

bool fp_analyse(fp_analysis *analysis, fp_video *video, const fp_count *count,
                const fp_analysis_settings *settings, const fp_ranges *given, fp_error *error) {
    if (!analysis->cache)
        analysis->cache = calloc(1, sizeof *analysis->cache);
    if (!analysis->cache)
        return fp_out_of_memory(error);
    count = choose_count(video, count, error);
    if (!count)
        return false;
    fp_measure_request request = {.sensitivity =
                                      settings->detects_scenes ? settings->sensitivity : 0,
                                  .takes_readings = settings->gives_scores};
    if (fp_analysis_decodes(settings) && !fill_cache(analysis->cache, video, count, request, error))
        return false;
    if (!make_clips(analysis, count, settings, given, error))
        return false;
    if (!settings->gives_scores)
        return true;
    fp_rect box = make_upright(analysis->cache->measurements.content, count);
    const int64_t sides[] = {box.left, box.top, box.width, box.height};
    memcpy(analysis->content_box, sides, sizeof sides);
    return make_scores(analysis, count, error);
}

void fp_analysis_free(fp_analysis *analysis) {
    free(analysis->clips.at);
    fp_ints_free(&analysis->origins);
    free(analysis->boxes.at);
    free(analysis->shots.at);
    for (fp_score score = 0; score < FP_SCORE_COUNT; score++)
        free(analysis->scores[score].at);
    if (analysis->cache)
        fp_measurements_free(&analysis->cache->measurements);
    free(analysis->cache);
}
