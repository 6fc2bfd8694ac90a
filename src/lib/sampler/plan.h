/* A sampler with its settings. */
#ifndef FP_SAMPLER_PLAN_H
#define FP_SAMPLER_PLAN_H

#include "lib/sampler/choices.h"
#include "lib/sampler/sampler.h"

struct fp_plan {
    const fp_sampler *sampler;
    void *settings;
    fp_needs needs;
};

/* Fills a zeroed plan from the choices that are the sampler's options. It keeps none of their
 * strings, and needs fp_plan_clear even after a failure. */
bool fp_plan_fill(fp_plan *plan, const fp_sampler *sampler, const fp_choices *choices,
                  fp_error *error);

/* What a video's count must hold for a draw. `uses_times`: the caller needs them too, as for clips
 * that are given in seconds. */
static inline fp_needs fp_plan_needs(const fp_plan *plan, bool uses_times) {
    return uses_times && plan->needs < FP_NEEDS_TIMES ? FP_NEEDS_TIMES : plan->needs;
}

void fp_plan_clear(fp_plan *plan);

/* Every record that a plan gives for one video: its clips, their random streams, and the draws. */

/* One record. */
typedef struct {
    const fp_range *clips; /* NULL where none were named */
    size_t clip_count;     /* 1 for the whole video */
    int64_t clip_number;   /* -1 where it has none */
    int64_t draw;
    const fp_pick *pick;
} fp_drawn;

typedef struct {
    const fp_plan *plan;
    fp_text path;
    uint32_t seed, epoch;
    int64_t draws;

    int64_t frames;
    double fps;                  /* 0 where a catalog row has none */
    const fp_timeline *timeline; /* holds what the sampler needs */
    const fp_ranges *clips;      /* resolved; empty for the whole video */
    const int64_t *clip_places;  /* of each among its row's, or NULL where none was dropped */
    int64_t first_clip_number;

    bool (*take)(void *context, const fp_drawn *drawn, fp_error *error);
    void *context;
} fp_draw_request;

/* Start with a zeroed one. It keeps its memory from video to video. */
typedef struct {
    fp_pick pick;
    fp_byte_array key;
} fp_drawer;

/* With FP_TOO_SHORT, `take` has had every record that was not. */
bool fp_draw_all(fp_drawer *drawer, const fp_draw_request *request, fp_error *error);

/* How many records fp_draw_all would give if none were too short. It draws nothing. */
int64_t fp_count_draws(const fp_draw_request *request);

/* Gives `take` only that one of those records. It draws nothing from any other clip, and nothing
 * that comes after the record. */
bool fp_draw_one(fp_drawer *drawer, const fp_draw_request *request, int64_t number,
                 fp_error *error);

/* For a `take` that has had more than FP_MAX_OUTPUT_BYTES: fills the error, and returns false. */
bool fp_fail_on_output_size(fp_error *error);

void fp_drawer_free(fp_drawer *drawer);

#endif
