/* How many frames to pick: a fixed number, or one that follows the video's duration. */
#ifndef FP_SAMPLER_QUOTA_H
#define FP_SAMPLER_QUOTA_H

#include "lib/sampler/sampler.h"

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

#define FP_QUOTA_BOUND(type_, field, name_, help_)                                         \
    {                                                                                      \
        .name = (name_), .argument = "N", .type = FP_OPTION_INT,                           \
        .offset = offsetof(type_, quota.field), .min = 1, .max = FP_MAX_INDICES, .way = 2, \
        .help = (help_)                                                                    \
    }

/* For a settings type with an fp_quota called `quota`. */
#define FP_QUOTA_OPTIONS(type_)                                                    \
    FP_NUM_FRAMES_OPTION(offsetof(type_, quota.count), .way = 1, .fallback = "16", \
                         .help = "frames to pick"),                                \
        {.name = "rate",                                                           \
         .argument = "R",                                                          \
         .type = FP_OPTION_RATIO,                                                  \
         .offset = offsetof(type_, quota.rate),                                    \
         .way = 2,                                                                 \
         .common = true,                                                           \
         .help = "instead of -n: pick R frames for each second"},                  \
        FP_QUOTA_BOUND(type_, min_frames, "min-frames",                            \
                       "with --rate: at least N, if the video has them"),          \
        FP_QUOTA_BOUND(type_, max_frames, "max-frames", "with --rate: at most N"), \
        FP_QUOTA_BOUND(type_, multiple_of, "multiple-of",                          \
                       "with --rate: round down to a multiple of N")

/* A sampler's `prepare`, for settings that start with their fp_quota. */
bool fp_quota_prepare(void *settings, fp_error *error);

/* Adds the quota's number of unset indices to an empty pick. NULL on failure. */
int64_t *fp_quota_claim(const fp_quota *quota, const fp_subject *subject, fp_pick *pick,
                        fp_error *error);

#endif
