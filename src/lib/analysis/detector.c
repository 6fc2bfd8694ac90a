#include "lib/analysis/detector.h"

#include <stdlib.h>

#include "lib/analysis/dissolves.h"
#include "lib/analysis/hard_cuts.h"

static bool judge_cut(fp_detector *d, int64_t place) {
    fp_look *look = &d->series->looks[place % FP_KEPT_LOOKS];
    look->is_lit = fp_is_lit_by_flash(d->series, place);
    /* A step into or out of blank frames is the fade finder's. */
    if (!place || look->thumbnail.is_blank != fp_thumbnail_at(d->series, place - 1)->is_blank)
        return true;
    look->starts_shot = fp_is_hard_cut(d->series, place, d->sensitivity);
    fp_cut cut = {
        .frame = look->frame, .blend = {look->frame, look->frame}, .strength = look->step};
    return !look->starts_shot || fp_cuts_add(d->cuts, cut);
}

static bool may_be_mixed(const fp_look *look) {
    return !look->thumbnail.is_blank && !look->is_lit;
}

/* The places around one that lie between the same hard cuts, flashes and blank frames. */
static fp_range places_of_shot(const fp_detector *d, int64_t place) {
    fp_range places = {.start = FP_MAX(d->shot_start, d->series->count - FP_KEPT_LOOKS),
                       .end = place + 1};
    for (; places.end < d->next_for_cuts; places.end++) {
        const fp_look *look = fp_look_at(d->series, places.end);
        if (look->starts_shot || !may_be_mixed(look))
            break;
    }
    return places;
}

static bool judge_blends(fp_detector *d, int64_t place) {
    const fp_look *look = fp_look_at(d->series, place);
    if (!fp_find_fades(&d->fades, d->series, place, d->cuts))
        return false;
    if (!may_be_mixed(look) || look->frame < d->blend_end)
        d->shot_start = place + 1;
    else if (look->starts_shot)
        d->shot_start = place;
    fp_cut cut;
    if (place <= d->shot_start ||
        !fp_find_dissolve(d->series, place, places_of_shot(d, place), d->sensitivity, &cut))
        return true;
    d->blend_end = FP_MAX(cut.blend.end, look->frame + 1);
    d->shot_start = place + 1;
    return fp_cuts_add(d->cuts, cut);
}

static bool judge_until(fp_detector *d, int64_t end_for_cuts, int64_t end_for_blends) {
    while (d->next_for_cuts < end_for_cuts)
        if (!judge_cut(d, d->next_for_cuts++))
            return false;
    while (d->next_for_blends < end_for_blends)
        if (!judge_blends(d, d->next_for_blends++))
            return false;
    return true;
}

bool fp_detector_advance(fp_detector *detector) {
    int64_t count = detector->series->count;
    return judge_until(detector, count - FP_LOOKS_FOR_A_CUT, count - FP_LOOKS_AROUND);
}

static int compare_cuts(const void *left, const void *right) {
    const fp_cut *a = left, *b = right;
    if (a->blend.start != b->blend.start)
        return a->blend.start < b->blend.start ? -1 : 1;
    if (a->blend.end != b->blend.end)
        return a->blend.end < b->blend.end ? -1 : 1;
    return (a->strength < b->strength) - (a->strength > b->strength);
}

/* One transition may be found in several ways. It keeps the strongest one's frame. */
static void join_overlaps(fp_cuts *cuts) {
    size_t kept = 0;
    for (size_t i = 0; i < cuts->count; i++) {
        const fp_cut *cut = &cuts->at[i];
        fp_cut *last = kept ? &cuts->at[kept - 1] : NULL;
        if (!last || cut->blend.start > last->blend.end) {
            cuts->at[kept++] = *cut;
            continue;
        }
        last->blend.end = FP_MAX(last->blend.end, cut->blend.end);
        if (cut->strength > last->strength) {
            last->frame = cut->frame;
            last->strength = cut->strength;
        }
    }
    cuts->count = kept;
}

bool fp_detector_finish(fp_detector *detector, int64_t frames) {
    fp_cuts *cuts = detector->cuts;
    int64_t count = detector->series->count;
    if (!judge_until(detector, count, count) ||
        !fp_finish_fades(&detector->fades, detector->series, frames, cuts))
        return false;
    if (cuts->count)
        qsort(cuts->at, cuts->count, sizeof *cuts->at, compare_cuts);
    join_overlaps(cuts);
    return true;
}
