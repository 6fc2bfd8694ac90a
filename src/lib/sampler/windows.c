/* Windows of a fixed number of frames, each with a record of its own. They are spread evenly over
 * the clip, slide along it, or start at random. */
#include <math.h>

#include "lib/sampler/choices.h"
#include "lib/sampler/helpers.h"

typedef struct {
    int64_t length, stride, count, hop;
    fp_ratio rate; /* zero unless given */
    int where, shortfall;
} settings;

/* The sets of options that exclude each other. */
enum { STARTS, STEPS };

/* In frames. An fps such as 30000/1001 is inexact, and must not make a step a frame short. */
static const double tolerance = 1e-6;

static const fp_option options[] = {
    FP_NUM_FRAMES_OPTION(offsetof(settings, length), .default_text = "16",
                         .help = "frames in a window"),
    {.name = "strides",
     .argument = "S",
     .type = FP_OPTION_INT,
     .offset = offsetof(settings, stride),
     .min = 1,
     .max = FP_MAX_FRAMES,
     .alternative = FP_ALTERNATIVE(STEPS, 1),
     .default_text = "1",
     .help = "the step between a window's frames"},
    {.name = "rate",
     .argument = "R",
     .type = FP_OPTION_RATIO,
     .offset = offsetof(settings, rate),
     .alternative = FP_ALTERNATIVE(STEPS, 2),
     .help = "instead of --strides: R frames for each second"},
    {.name = "windows",
     .argument = "C",
     .type = FP_OPTION_INT,
     .offset = offsetof(settings, count),
     .min = 1,
     .max = FP_MAX_CLIPS,
     .alternative = FP_ALTERNATIVE(STARTS, 1),
     .default_text = "1",
     .help = "windows to spread over the video"},
    /* It has no default_text, because that would be added to the settings in a job's state file.
     * Jobs that an earlier release started lack it, and could then not be resumed. */
    {.name = "clip",
     .argument = FP_PLACES_INSIDE,
     .type = FP_OPTION_CHOICE,
     .offset = offsetof(settings, where),
     .alternative = FP_ALTERNATIVE(STARTS, 1),
     .help = "spread the windows evenly, or give each a random start (center)"},
    {.name = "hop",
     .argument = "H",
     .type = FP_OPTION_INT,
     .offset = offsetof(settings, hop),
     .min = 1,
     .max = FP_MAX_FRAMES,
     .alternative = FP_ALTERNATIVE(STARTS, 2),
     .help = "instead of --windows: start one every H frames"},
    {.name = "short",
     .argument = FP_SHORTFALLS,
     .type = FP_OPTION_CHOICE,
     .offset = offsetof(settings, shortfall),
     .default_text = "skip",
     .help = "for a video shorter than a window"},
    {0},
};

static const fp_sampler_field fields[] = {{.name = "window"},       {.name = "stride"},
                                          {.name = "start_frame"},  {.name = "end_frame"},
                                          {.name = "total_frames"}, {0}};

/* The distance between a window's frames. With --rate it may be fractional. */
static double step_of(const settings *s, double fps) {
    return s->rate.num ? fps / fp_ratio_value(s->rate) : (double)s->stride;
}

static bool check_step(double step, fp_error *error) {
    if (step <= 0)
        return fp_lacks_fps(error);
    if (step > FP_MAX_FRAMES)
        return fp_fail(error, FP_UNSUPPORTED,
                       "its step at this --rate is past the limit of %d frames", FP_MAX_FRAMES);
    return true;
}

/* The frame that is on screen after `steps` steps, counted from the window's start. */
static int64_t offset_after(const settings *s, double step, int64_t steps) {
    if (!s->rate.num)
        return steps * s->stride;
    return (int64_t)((double)steps * step + tolerance);
}

/* The number of frames from a window's first to its last, inclusive. */
static int64_t span_of(const settings *s, double step) {
    return offset_after(s, step, s->length - 1) + 1;
}

/* The number of frames from a window's start to the end of its last step. */
static int64_t duration_of(const settings *s, double step) {
    if (!s->rate.num)
        return s->length * s->stride;
    int64_t duration = (int64_t)ceil((double)s->length * step - tolerance);
    return FP_MAX(duration, span_of(s, step));
}

static int64_t count_parts(const void *given, const fp_subject *subject) {
    const settings *s = given;
    double step = step_of(s, subject->fps);
    fp_error reported_by_sample;
    if (!check_step(step, &reported_by_sample))
        return 1;
    int64_t slack = fp_range_length(*subject->clips) - span_of(s, step);
    if (slack < 0 && (s->hop || s->shortfall == FP_SHORT_SKIP))
        return 1;
    return s->hop ? slack / s->hop + 1 : s->count;
}

static int64_t start_of(const settings *s, int64_t window, int64_t slack, fp_rng *rng) {
    if (s->hop)
        return window * s->hop;
    if (s->where == FP_PLACE_UNIFORM)
        return fp_rng_below(rng, slack + 1);
    if (s->count == 1)
        return slack / 2;
    return llrint((double)window * ((double)slack / (double)(s->count - 1)));
}

static bool sample(const void *given, const fp_subject *subject, fp_rng *rng, fp_pick *pick,
                   fp_error *error) {
    const settings *s = given;
    double step = step_of(s, subject->fps);
    if (!check_step(step, error))
        return false;
    int64_t frames = fp_range_length(*subject->clips), slack = frames - span_of(s, step);
    if (slack < 0 && s->shortfall == FP_SHORT_SKIP)
        return fp_too_short(error, frames, span_of(s, step));
    int64_t *indices = fp_pick_extend(pick, s->length, error);
    if (!indices)
        return false;
    int64_t start = subject->clips->start + start_of(s, subject->part, FP_MAX(slack, 0), rng);
    for (int64_t i = 0, held = 0; i < s->length; i++) {
        int64_t wanted = offset_after(s, step, i);
        if (wanted < frames)
            held = wanted;
        indices[i] = start + fp_shortfall_index(s->shortfall, wanted, held, frames);
    }
    int64_t stride = FP_MAX(llrint(step), 1);
    const int64_t values[] = {subject->part, stride, start, start + duration_of(s, step), frames};
    return fp_pick_add_values(pick, values, FP_COUNT(values), error);
}

const fp_sampler fp_windows_sampler = {
    .name = "windows",
    .summary = "runs of N frames, spread, sliding or random; a record for each",
    .options = options,
    .settings_size = sizeof(settings),
    .fields = fields,
    .count_parts = count_parts,
    .sample = sample,
};
