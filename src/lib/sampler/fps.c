/* The frame that is on screen every 1/rate seconds, by the video's real timestamps. */
#include "lib/sampler/sampler.h"

typedef struct {
    fp_ratio rate;
    int64_t max_frames;
} settings;

static const fp_option options[] = {
    {.name = "rate",
     .argument = "R",
     .type = FP_OPTION_RATIO,
     .offset = offsetof(settings, rate),
     .required = true,
     .help = "frames to pick for each second"},
    {.name = "max-frames",
     .argument = "N",
     .type = FP_OPTION_INT,
     .offset = offsetof(settings, max_frames),
     .min = 1,
     .max = FP_MAX_INDICES,
     .help = "stop after N"},
    {0},
};

static bool sample(const void *given, const fp_subject *subject, fp_rng *rng, fp_pick *pick,
                   fp_error *error) {
    const settings *s = given;
    const fp_timeline *timeline = subject->timeline;
    const int64_t *times = timeline->times.at;
    fp_range clip = *subject->clips;
    int64_t origin = times[clip.start];
    int64_t end = clip.end < (int64_t)timeline->times.count ? times[clip.end] : timeline->end;

    /* Times are compared in a unit in which both a tick and 1/rate are whole numbers. */
    fp_int128 tick = (fp_int128)timeline->tick.num * s->rate.num;
    fp_int128 period = (fp_int128)timeline->tick.den * s->rate.den;
    fp_int128 duration;
    if (__builtin_mul_overflow(tick, end - origin, &duration))
        return fp_fail(error, FP_UNSUPPORTED, "its timestamps are too large for this --rate");
    fp_int128 wanted = (duration - 1) / period + 1;
    int64_t count =
        (int64_t)FP_MIN(FP_MAX(wanted, 1), s->max_frames ? s->max_frames : FP_MAX_FRAMES);

    int64_t *indices = fp_pick_extend(pick, count, error);
    if (!indices)
        return false;
    for (int64_t j = 0, frame = clip.start; j < count; j++) {
        while (frame + 1 < clip.end && (times[frame + 1] - origin) * tick <= j * period)
            frame++;
        indices[j] = frame;
    }
    return fp_pick_describe_range(pick, clip, error);
}

const fp_sampler fp_fps_sampler = {
    .name = "fps",
    .summary = "the frame on screen R times a second",
    .options = options,
    .settings_size = sizeof(settings),
    .fields = fp_range_fields,
    .needs = FP_NEEDS_TIMES,
    .sample = sample,
};
