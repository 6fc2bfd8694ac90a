/* Runs of a fixed length, spread over the video or sliding along it: a record for each. */
#include <math.h>

#include "lib/sampler/quota.h"
#include "lib/sampler/shortfall.h"

typedef struct {
    int64_t length, stride, count, hop;
    int shortfall;
} settings;

static const fp_option options[] = {
    FP_NUM_FRAMES_OPTION(offsetof(settings, length), .fallback = "16",
                         .help = "frames in a window"),
    {.name = "strides",
     .argument = "S",
     .type = FP_OPTION_INT,
     .offset = offsetof(settings, stride),
     .min = 1,
     .max = FP_MAX_FRAMES,
     .fallback = "1",
     .help = "the step between a window's frames"},
    {.name = "windows",
     .argument = "C",
     .type = FP_OPTION_INT,
     .offset = offsetof(settings, count),
     .min = 1,
     .max = FP_MAX_CLIPS,
     .way = 1,
     .fallback = "1",
     .help = "windows to spread over the video"},
    {.name = "hop",
     .argument = "H",
     .type = FP_OPTION_INT,
     .offset = offsetof(settings, hop),
     .min = 1,
     .max = FP_MAX_FRAMES,
     .way = 2,
     .help = "instead of --windows: start one every H frames"},
    {.name = "short",
     .argument = FP_SHORTFALLS,
     .type = FP_OPTION_CHOICE,
     .offset = offsetof(settings, shortfall),
     .fallback = "skip",
     .help = "for a video shorter than a window"},
    {0},
};

static const fp_sampler_field fields[] = {{.name = "window"},       {.name = "stride"},
                                          {.name = "start_frame"},  {.name = "end_frame"},
                                          {.name = "total_frames"}, {0}};

static int64_t span_of(const settings *s) {
    return (s->length - 1) * s->stride + 1;
}

static int64_t count_parts(const void *given, const fp_subject *subject) {
    const settings *s = given;
    int64_t slack = fp_range_length(*subject->clips) - span_of(s);
    if (slack < 0 && (s->hop || s->shortfall == FP_SHORT_SKIP))
        return 1;
    return s->hop ? slack / s->hop + 1 : s->count;
}

static int64_t start_of(const settings *s, int64_t window, int64_t slack) {
    if (s->hop)
        return window * s->hop;
    if (s->count == 1)
        return slack / 2;
    return llrint((double)window * ((double)slack / (double)(s->count - 1)));
}

static bool sample(const void *given, const fp_subject *subject, fp_rng *rng, fp_pick *pick,
                   fp_error *error) {
    const settings *s = given;
    int64_t frames = fp_range_length(*subject->clips), slack = frames - span_of(s);
    if (slack < 0 && s->shortfall == FP_SHORT_SKIP)
        return fp_too_short(error, frames, span_of(s));
    int64_t *indices = fp_pick_extend(pick, s->length, error);
    if (!indices)
        return false;
    int64_t start = subject->clips->start + start_of(s, subject->part, FP_MAX(slack, 0));
    for (int64_t i = 0; i < s->length; i++)
        indices[i] = start + fp_shortfall_index(s->shortfall, i, s->stride, frames);
    const int64_t values[] = {subject->part, s->stride, start, start + s->length * s->stride,
                              frames};
    return fp_pick_add_values(pick, values, FP_COUNT(values), error);
}

const fp_sampler fp_windows_sampler = {
    .name = "windows",
    .summary = "runs of N frames, spread or sliding; a record for each",
    .options = options,
    .settings_size = sizeof(settings),
    .fields = fields,
    .count_parts = count_parts,
    .sample = sample,
};
