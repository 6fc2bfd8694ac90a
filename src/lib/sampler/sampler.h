/* What a sampler is. Samplers are pure: no I/O, and no state but the generator they are given. */
#ifndef FP_SAMPLER_SAMPLER_H
#define FP_SAMPLER_SAMPLER_H

#include <inttypes.h>

#include "lib/sampler/rng.h"
#include "lib/util/option.h"
#include "lib/util/timeline.h"

/* What one record is drawn from. */
typedef struct {
    const fp_range *clips; /* none is empty; only one, unless the sampler joins clips */
    size_t clip_count;
    double fps;                  /* 0 where a catalog row has none */
    const fp_timeline *timeline; /* holds what the sampler `needs` */
    int64_t part;                /* from 0, where a draw gives several records */
} fp_subject;

/* What one record holds. Both arrive empty. */
typedef struct {
    fp_ints indices;
    fp_ints values; /* of the sampler's fields, in their order */
} fp_pick;

typedef struct {
    const char *name;
    bool per_clip; /* a list with a value for each clip */
} fp_sampler_field;

typedef struct {
    const char *name;
    const char *alias; /* Lance's name for it, where that differs by more than _ for - */
    const char *summary;
    const fp_option *options;
    size_t settings_size;
    const fp_sampler_field *fields; /* ends with one that has no name */
    fp_needs needs;                 /* a catalog serves only FP_NEEDS_COUNT */
    bool joins_clips;
    /* Optional: checks the settings as a whole and completes them, before any video is opened. */
    bool (*prepare)(void *settings, fp_error *error);
    /* Optional: instead of `needs`, where that depends on the settings. */
    fp_needs (*needs_with)(const void *settings);
    /* Optional: how many records a draw gives; at least 1. */
    int64_t (*count_parts)(const void *settings, const fp_subject *subject);
    /* FP_TOO_SHORT costs this record alone, any other cause the whole input. */
    bool (*sample)(const void *settings, const fp_subject *subject, fp_rng *rng, fp_pick *pick,
                   fp_error *error);
} fp_sampler;

/* Every sampler of registry.mk, then NULL. */
extern const fp_sampler *const fp_samplers[];

#define FP_DEFAULT_SAMPLER "fixed"

/* The error lists the valid names. */
const fp_sampler *fp_sampler_find(const char *name, fp_error *error);

/* Fails where it has no such option, and says which samplers do. `origin` is how that was given. */
bool fp_sampler_check_option(const fp_sampler *sampler, const char *name, const char *origin,
                             fp_error *error);

static inline int64_t fp_range_length(fp_range range) {
    return range.end - range.start;
}

/* Room for `count` more indices, or NULL past the limit or the memory. */
int64_t *fp_pick_extend(fp_pick *pick, int64_t count, fp_error *error);

/* Adds `count` indices, `stride` apart. */
bool fp_pick_run(fp_pick *pick, int64_t start, int64_t count, int64_t stride, fp_error *error);

/* Adds values of the sampler's fields. */
bool fp_pick_add_values(fp_pick *pick, const int64_t *values, size_t count, fp_error *error);

/* The fields start_frame, end_frame and total_frames, and their values for a whole clip. */
extern const fp_sampler_field fp_range_fields[];
bool fp_pick_describe_range(fp_pick *pick, fp_range clip, fp_error *error);

/* These fill the error and return false. */
bool fp_too_short(fp_error *error, int64_t frames, int64_t needed);
bool fp_lacks_fps(fp_error *error);

#endif
