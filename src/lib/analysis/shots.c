#include "lib/analysis/shots.h"

#include "lib/analysis/scores.h"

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

bool fp_split_clip(const fp_splitting *splitting, fp_range clip, fp_ranges *shots) {
    if (splitting->trims_transitions)
        return split_without_transitions(splitting, clip, shots);
    return split_at_cuts(splitting, clip, shots);
}
