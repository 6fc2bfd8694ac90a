/* A plan is a sampler with its settings. This module makes plans, and draws a video's records.
 *
 * Each clip of a video has a random stream of its own, which is seeded from the seed, the epoch,
 * the path and the clip's frames. So a record does not depend on other videos or clips. If the
 * video has no clips, or the sampler joins them, there is one stream. Records are numbered by
 * stream, then by draw, and then by part (such as a window). */
#ifndef FP_SAMPLER_PLAN_H
#define FP_SAMPLER_PLAN_H

#include "lib/sampler/choices.h"
#include "lib/sampler/sampler.h"

struct fp_plan {
    const fp_sampler *sampler;
    void *settings;
    fp_needs needs;
};

/* Fills a zeroed plan from the choices for the sampler's options, and ignores the others. The plan
 * keeps none of their strings. Call fp_plan_clear afterwards, even after a failure. */
bool fp_plan_fill(fp_plan *plan, const fp_sampler *sampler, const fp_choices *choices,
                  fp_error *error);

/* How much must be known of a video to draw from it. Set `uses_times` if the caller needs the
 * frames' times itself, as it does for clips that are given in seconds. */
static inline fp_needs fp_plan_needs(const fp_plan *plan, bool uses_times) {
    return uses_times && plan->needs < FP_NEEDS_TIMES ? FP_NEEDS_TIMES : plan->needs;
}

void fp_plan_clear(fp_plan *plan);

/* Drawing -------------------------------------------------------------------------------------- */

/* One record. */
typedef struct {
    const fp_range *clips; /* NULL for the whole video */
    size_t clip_count;     /* 1 for the whole video */
    int64_t clip_number;   /* -1 for the whole video, and for joined clips */
    int64_t draw;
    const fp_pick *pick;
} fp_drawn;

typedef struct {
    const fp_plan *plan;
    fp_text path;
    uint32_t seed, epoch;
    int64_t draws;

    int64_t frames;
    double fps;                  /* 0 if it is unknown */
    const fp_timeline *timeline; /* valid as far as the plan's `needs` asks */
    const fp_ranges *clips;      /* resolved; empty for the whole video */
    /* A clip's number is first_clip_number plus its index in its row. If --where has dropped some
     * clips, clip_places holds the remaining ones' indices. Otherwise it is NULL. */
    const int64_t *clip_places;
    int64_t first_clip_number;

    /* Gets each record, which is valid only during the call. */
    bool (*take)(void *context, const fp_drawn *drawn, fp_error *error);
    void *context;
} fp_draw_request;

/* Start with a zeroed one. It keeps its memory from video to video. */
typedef struct {
    fp_pick pick;
    fp_byte_array key;
} fp_drawer;

/* Passes every record to `take`. If a clip is too short for some records, the others are still
 * passed, and it then fails with FP_TOO_SHORT. */
bool fp_draw_all(fp_drawer *drawer, const fp_draw_request *request, fp_error *error);

/* How many records fp_draw_all would give if none were too short. It draws nothing. */
int64_t fp_count_draws(const fp_draw_request *request);

/* Passes only the record `number` to `take`, counting as fp_count_draws does. It has to draw the
 * earlier records of the same stream, but no others. */
bool fp_draw_one(fp_drawer *drawer, const fp_draw_request *request, int64_t number,
                 fp_error *error);

/* Fills the error for a `take` whose output has passed FP_MAX_OUTPUT_BYTES, and returns false. */
bool fp_fail_on_output_size(fp_error *error);

void fp_drawer_free(fp_drawer *drawer);

#endif
