/* Options and arithmetic that several samplers share. */
#ifndef FP_SAMPLER_HELPERS_H
#define FP_SAMPLER_HELPERS_H

#include <math.h>
#include <stdint.h>

#include "lib/sampler/sampler.h"

/* How many frames to pick: a fixed number, or one that follows the clip's duration ------------- */

typedef struct {
    int64_t count;
    fp_ratio rate; /* zero unless given */
    int64_t min_frames, max_frames, multiple_of;
} fp_quota;

#define FP_NUM_FRAMES_OPTION(at, ...)                                                \
    {                                                                                \
        .name = "num-frames", .letter = 'n', .argument = "N", .type = FP_OPTION_INT, \
        .offset = (at), .min = 1, .max = FP_MAX_INDICES, .common = true, __VA_ARGS__ \
    }

#define FP_QUOTA_BOUND(type_, field, name_, help_)                                                 \
    {                                                                                              \
        .name = (name_), .argument = "N", .type = FP_OPTION_INT,                                   \
        .offset = offsetof(type_, quota.field), .min = 1, .max = FP_MAX_INDICES, .alternative = 2, \
        .help = (help_)                                                                            \
    }

/* For a settings type with an fp_quota called `quota`. */
#define FP_QUOTA_OPTIONS(type_)                                                                \
    FP_NUM_FRAMES_OPTION(offsetof(type_, quota.count), .alternative = 1, .default_text = "16", \
                         .help = "frames to pick"),                                            \
        {.name = "rate",                                                                       \
         .argument = "R",                                                                      \
         .type = FP_OPTION_RATIO,                                                              \
         .offset = offsetof(type_, quota.rate),                                                \
         .alternative = 2,                                                                     \
         .common = true,                                                                       \
         .help = "instead of -n: pick R frames for each second"},                              \
        FP_QUOTA_BOUND(type_, min_frames, "min-frames",                                        \
                       "with --rate: at least N, if the video has them"),                      \
        FP_QUOTA_BOUND(type_, max_frames, "max-frames", "with --rate: at most N"),             \
        FP_QUOTA_BOUND(type_, multiple_of, "multiple-of",                                      \
                       "with --rate: round down to a multiple of N")

/* Serves as a sampler's `prepare`, if the first member of its settings is the fp_quota. */
bool fp_quota_prepare(void *settings, fp_error *error);

/* Appends as many uninitialised indices to an empty pick as the quota gives for the clip, and
 * returns the first. NULL on failure. */
int64_t *fp_quota_extend(const fp_quota *quota, const fp_subject *subject, fp_pick *pick,
                         fp_error *error);

/* Evenly spaced points ------------------------------------------------------------------------- */

/* Each gives point i of `count` points from 0 to `last`, with exactly the rounding errors of the
 * library that it is named for. A single point is 0. */

static inline double fp_grid_lance(int64_t i, int64_t count, int64_t last) {
    return i ? (double)(i * last) / (double)(count - 1) : 0;
}

/* numpy.linspace */
static inline double fp_grid_numpy(int64_t i, int64_t count, int64_t last) {
    if (!i)
        return 0;
    return i == count - 1 ? (double)last : (double)i * ((double)last / (double)(count - 1));
}

/* torch.linspace: single precision, and the second half is counted back from the end with a fused
 * multiply-add. */
static inline double fp_grid_torch(int64_t i, int64_t count, int64_t last) {
    if (!i)
        return 0;
    float step = (float)last / (float)(count - 1);
    float point =
        i < count / 2 ? step * (float)i : fmaf(-step, (float)(count - 1 - i), (float)last);
    return fmin(point, (double)last); /* above 2^24, `last` itself may round up */
}

/* Where in a clip a run of evenly spaced frames starts ----------------------------------------- */

typedef struct {
    int where;
    double jitter;
} fp_placement;

#define FP_PLACES_INSIDE "center|uniform"
#define FP_PLACES_ANYWHERE FP_PLACES_INSIDE "|head|tail"
enum { FP_PLACE_CENTER, FP_PLACE_UNIFORM, FP_PLACE_HEAD, FP_PLACE_TAIL };

/* For a settings type with an fp_placement called `placement`. */
#define FP_PLACEMENT_OPTIONS(type_, places)                                                     \
    {.name = "clip",                                                                            \
     .argument = (places),                                                                      \
     .type = FP_OPTION_CHOICE,                                                                  \
     .offset = offsetof(type_, placement.where),                                                \
     .default_text = "uniform",                                                                 \
     .help = "where the run goes"},                                                             \
    {                                                                                           \
        .name = "jitter", .argument = "S", .type = FP_OPTION_REAL,                              \
        .offset = offsetof(type_, placement.jitter), .max = FP_MAX_FRAMES, .default_text = "0", \
        .help = "with --clip center: deviation of a random shift, in frames"                    \
    }

/* For a settings type with an fp_int_list called `strides`. */
#define FP_STRIDES_OPTION(type_)                                                                 \
    {                                                                                            \
        .name = "strides", .argument = "LIST", .type = FP_OPTION_INT_LIST,                       \
        .offset = offsetof(type_, strides), .min = 1, .max = FP_MAX_FRAMES, .default_text = "1", \
        .help = "steps between frames; one is drawn"                                             \
    }

/* stride, start_frame, end_frame and total_frames */
extern const fp_sampler_field fp_placement_fields[];

/* Picks `length` frames, which must fit the clip, and fills fp_placement_fields. `origin` is the
 * frame that Lance's version of the sampler counts from. It matters for the center, since halves
 * are rounded to even. */
bool fp_place_run(const fp_placement *placement, fp_range clip, int64_t origin, int64_t length,
                  int64_t stride, fp_rng *rng, fp_pick *pick, fp_error *error);

/* --short: what to do if a clip is shorter than the run ---------------------------------------- */

#define FP_SHORTFALLS "skip|repeat-last|loop"
enum { FP_SHORT_SKIP, FP_SHORT_REPEAT_LAST, FP_SHORT_LOOP };

/* The frame to use where a run wants frame `wanted` of a clip of `frames`. `held` is the run's last
 * frame that is inside the clip, which repeat-last repeats. It need not be the clip's last. */
static inline int64_t fp_shortfall_index(int rule, int64_t wanted, int64_t held, int64_t frames) {
    if (wanted < frames)
        return wanted;
    return rule == FP_SHORT_LOOP ? wanted % frames : held;
}

#endif
