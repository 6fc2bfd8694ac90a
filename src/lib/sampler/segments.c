/* One frame from each of N equal segments. */
#include "lib/sampler/helpers.h"

enum { FIRST, CENTER, MIDDLE, RANDOM, KEYFRAME };
enum { STRETCH = FP_SHORT_LOOP + 1 };

typedef struct {
    fp_quota quota;
    int pick, shortfall;
} settings;

static const fp_option options[] = {
    FP_QUOTA_OPTIONS(settings),
    {.name = "pick",
     .argument = "first|center|middle|random|keyframe",
     .type = FP_OPTION_CHOICE,
     .offset = offsetof(settings, pick),
     .default_text = "center",
     .help = "which frame of a segment"},
    {.name = "short",
     .argument = FP_SHORTFALLS "|stretch",
     .type = FP_OPTION_CHOICE,
     .offset = offsetof(settings, shortfall),
     .default_text = "stretch",
     .help = "for a video of fewer than N frames"},
    {0},
};

/* center and middle compute in doubles, as the tools that they copy do. Integer arithmetic would
 * sometimes differ by a frame. */
static int64_t pick_in_segment(int rule, int64_t i, int64_t count, int64_t frames, fp_rng *rng) {
    double width = (double)frames / (double)count;
    if (rule == CENTER || rule == KEYFRAME)
        return (int64_t)((double)i * width + width / 2);
    if (rule == MIDDLE) {
        int64_t start = (int64_t)((double)i * width);
        int64_t end = i + 1 == count ? frames : (int64_t)((double)(i + 1) * width);
        return FP_MAX(start, (start + end - 1) / 2);
    }
    int64_t start = i * frames / count, end = (i + 1) * frames / count;
    return rule == FIRST || end == start ? start : start + fp_rng_below(rng, end - start);
}

/* The segment's keyframe that is nearest to `centre`, and the earlier one in a tie. If the segment
 * has no keyframe, `centre` itself. */
static int64_t nearest_keyframe(const fp_ints *keyframes, fp_range segment, int64_t centre) {
    size_t index = fp_ints_rank(keyframes, FP_MIN(centre + 1, segment.end));
    bool has_earlier = index && keyframes->at[index - 1] >= segment.start;
    bool has_later = index < keyframes->count && keyframes->at[index] < segment.end;
    if (has_later &&
        (!has_earlier || keyframes->at[index] - centre < centre - keyframes->at[index - 1]))
        return keyframes->at[index];
    return has_earlier ? keyframes->at[index - 1] : centre;
}

static void move_to_keyframes(const fp_ints *keyframes, fp_range clip, fp_ints *indices) {
    int64_t count = (int64_t)indices->count, frames = fp_range_length(clip);
    for (int64_t i = 0; i < count; i++) {
        fp_range segment = {.start = clip.start + i * frames / count,
                            .end = clip.start + (i + 1) * frames / count};
        indices->at[i] = nearest_keyframe(keyframes, segment, indices->at[i]);
    }
}

static fp_needs needs_with(const void *given) {
    const settings *s = given;
    return s->pick == KEYFRAME ? FP_NEEDS_KEYFRAMES : FP_NEEDS_COUNT;
}

static bool sample(const void *given, const fp_subject *subject, fp_rng *rng, fp_pick *pick,
                   fp_error *error) {
    const settings *s = given;
    int64_t *indices = fp_quota_extend(&s->quota, subject, pick, error);
    if (!indices)
        return false;
    fp_range clip = *subject->clips;
    int64_t count = (int64_t)pick->indices.count, frames = fp_range_length(clip);
    bool padded = frames < count && s->shortfall != STRETCH;
    if (padded && s->shortfall == FP_SHORT_SKIP)
        return fp_too_short(error, frames, count);
    for (int64_t i = 0; i < count; i++)
        indices[i] = clip.start + (padded ? fp_shortfall_index(s->shortfall, i, frames - 1, frames)
                                          : pick_in_segment(s->pick, i, count, frames, rng));
    if (s->pick == KEYFRAME && !padded)
        move_to_keyframes(&subject->timeline->keyframes, clip, &pick->indices);
    return fp_pick_describe_range(pick, clip, error);
}

const fp_sampler fp_segments_sampler = {
    .name = "segments",
    .summary = "one frame from each of N equal segments",
    .options = options,
    .settings_size = sizeof(settings),
    .fields = fp_range_fields,
    .needs_with = needs_with,
    .prepare = fp_quota_prepare,
    .sample = sample,
};
