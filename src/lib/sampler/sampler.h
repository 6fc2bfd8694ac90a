/* What a sampler is: a rule that picks frame indices from a clip.
 *
 * Each sampler is one file that ends in an fp_sampler, and a line in registry.mk. Its table of
 * options fills its own settings struct, and a sampler with such settings is a "plan" (plan.h). For
 * each record, the plan calls `sample` with the clip and a random generator, and gets the indices.
 * Samplers do no I/O, and have no state except that generator. helpers.h has the parts that several
 * of them share. */
#ifndef FP_SAMPLER_SAMPLER_H
#define FP_SAMPLER_SAMPLER_H

#include <inttypes.h>

#include "lib/sampler/rng.h"
#include "lib/util/option.h"
#include "lib/util/timeline.h"

/* The input of a sampler, for one record. */
typedef struct {
    const fp_range *clips; /* exactly one unless the sampler has `joins_clips`; none is empty */
    size_t clip_count;
    double fps;                  /* 0 if it is unknown, as in a catalog without fps */
    const fp_timeline *timeline; /* valid as far as the sampler's `needs` asks */
    int64_t part;                /* which of the draw's records this is; see count_parts */
} fp_subject;

/* The output of a sampler, for one record. Both lists are empty when `sample` is called. */
typedef struct {
    fp_ints indices;
    fp_ints values; /* of the sampler's fields, in their order */
} fp_pick;

/* A field that a sampler adds to its records, such as stride. */
typedef struct {
    const char *name;
    bool per_clip; /* a list with a value for each clip */
} fp_sampler_field;

typedef struct {
    const char *name;
    const char *alias;   /* its name in Lance, if that differs by more than _ for - */
    const char *summary; /* for --help */
    const fp_option *options;
    size_t settings_size;
    const fp_sampler_field *fields; /* optional; ends with an entry that has no name */
    fp_needs needs;                 /* more than FP_NEEDS_COUNT rules out --catalog */
    bool joins_clips; /* one record covers all of a video's clips, instead of one clip */
    /* Optional: checks the settings as a whole and completes them, before any video is opened. */
    bool (*prepare)(void *settings, fp_error *error);
    /* Optional: replaces `needs`, for a sampler whose needs depend on its settings. */
    fp_needs (*needs_with)(const void *settings);
    /* Optional: how many records one draw gives, such as one for each window. At least 1. */
    int64_t (*count_parts)(const void *settings, const fp_subject *subject);
    /* Fills `pick`. Failing with FP_TOO_SHORT drops only this record. Any other cause rejects the
     * whole input. */
    bool (*sample)(const void *settings, const fp_subject *subject, fp_rng *rng, fp_pick *pick,
                   fp_error *error);
} fp_sampler;

/* Every sampler of registry.mk, then NULL. */
extern const fp_sampler *const fp_samplers[];

#define FP_DEFAULT_SAMPLER "fixed"

/* Finds a sampler by its name or alias. If there is none, the error lists the valid names. */
const fp_sampler *fp_sampler_find(const char *name, fp_error *error);

/* Fails if the sampler has no option `name`, and the error says which samplers do. `origin` is the
 * option as the user wrote it. */
bool fp_sampler_check_option(const fp_sampler *sampler, const char *name, const char *origin,
                             fp_error *error);

static inline int64_t fp_range_length(fp_range range) {
    return range.end - range.start;
}

/* Appends `count` uninitialised indices, and returns the first. NULL if that would pass
 * FP_MAX_INDICES, or memory has run out. */
int64_t *fp_pick_extend(fp_pick *pick, int64_t count, fp_error *error);

/* Appends `count` indices, `stride` apart. */
bool fp_pick_run(fp_pick *pick, int64_t start, int64_t count, int64_t stride, fp_error *error);

/* Appends values for the sampler's fields. */
bool fp_pick_add_values(fp_pick *pick, const int64_t *values, size_t count, fp_error *error);

/* The fields start_frame, end_frame and total_frames, and a function that appends their values for
 * a whole clip. */
extern const fp_sampler_field fp_range_fields[];
bool fp_pick_describe_range(fp_pick *pick, fp_range clip, fp_error *error);

/* These fill the error and return false. */
bool fp_too_short(fp_error *error, int64_t frames, int64_t needed);
bool fp_lacks_fps(fp_error *error);

#endif
