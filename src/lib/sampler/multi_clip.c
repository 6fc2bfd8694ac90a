/* One sample at a target rate over all of a row's clips, shared out by their lengths.
 * The floating-point operations are in Lance's order, and the results depend on that. */
#include "lib/sampler/helpers.h"
#include "lib/sampler/sampler.h"

enum { KN, KN_PLUS_1 };

typedef struct {
    int64_t temporal, sample_fps;
    double max_seconds;
    int length_type;
    bool truncate, whole_seconds, exact_fps;
} settings;

static const fp_option options[] = {
    {.name = "temporal",
     .argument = "K",
     .type = FP_OPTION_INT,
     .offset = offsetof(settings, temporal),
     .min = 1,
     .max = FP_MAX_INDICES,
     .default_text = "4",
     .help = "frames for each latent frame"},
    {.name = "sample-fps",
     .argument = "N",
     .type = FP_OPTION_INT,
     .offset = offsetof(settings, sample_fps),
     .min = 1,
     .max = 1e6,
     .default_text = "12",
     .help = "frames to pick for each second"},
    {.name = "max-duration",
     .argument = "SECONDS",
     .type = FP_OPTION_REAL,
     .offset = offsetof(settings, max_seconds),
     .min = 0.001,
     .max = 1e9,
     .default_text = "12",
     .help = "the most seconds that count"},
    {.name = "length-type",
     .argument = "kn|kn+1",
     .type = FP_OPTION_CHOICE,
     .offset = offsetof(settings, length_type),
     .default_text = "kn+1",
     .help = "the form of the frame count"},
    {.name = "truncate",
     .offset = offsetof(settings, truncate),
     .negatable = true,
     .default_text = "false",
     .help = "cut the clips to whole seconds and to --max-duration"},
    {.name = "assert-seconds",
     .offset = offsetof(settings, whole_seconds),
     .negatable = true,
     .default_text = "true",
     .help = "round the duration to whole seconds"},
    {.name = "exact-fps",
     .offset = offsetof(settings, exact_fps),
     .negatable = true,
     .default_text = "false",
     .help = "do not round the video's rate"},
    {0},
};

static const fp_sampler_field fields[] = {
    {.name = "clip_n_frames", .per_clip = true},
    {.name = "clip_n_latent_frames", .per_clip = true},
    {0},
};

/* The clips joined end to end. Only the frames in `kept`, counted along the reel, are used. */
typedef struct {
    const fp_range *clips;
    size_t count;
    fp_range kept;
} reel;

/* The kept frames of clip i, which starts at *position on the reel. Moves *position to the next
 * clip. */
static fp_range kept_part(const reel *r, size_t i, int64_t *position) {
    fp_range clip = r->clips[i];
    int64_t length = fp_range_length(clip);
    int64_t from = FP_MAX(r->kept.start - *position, 0),
            to = FP_MIN(r->kept.end - *position, length);
    *position += length;
    return (fp_range){clip.start + from, clip.start + FP_MAX(from, to)};
}

static double seconds_of(const reel *r, double fps) {
    double seconds = 0;
    int64_t position = 0;
    for (size_t i = 0; i < r->count; i++)
        seconds += (double)fp_range_length(kept_part(r, i, &position)) / fps;
    return seconds;
}

/* Shortens the reel to whole seconds and to `max_seconds`. The excess comes off the first or the
 * last clip, whichever is longer. If that clip is too short for it, the rest comes off its
 * neighbours. */
static void truncate_reel(reel *r, double fps, double max_seconds) {
    double seconds = seconds_of(r, fps), allowed = fmin(floor(seconds), max_seconds);
    double excess = seconds - allowed;
    if (excess <= 0)
        return;
    int64_t first = fp_range_length(r->clips[0]), last = fp_range_length(r->clips[r->count - 1]);
    double first_left = (double)first / fps - excess, last_left = (double)last / fps - excess;
    bool cut_tail = last_left > first_left;
    int64_t total = r->kept.end, end_clip = cut_tail ? last : first;
    int64_t left = llrint((cut_tail ? last_left : first_left) * fps);
    int64_t keep =
        left > 0 ? total - end_clip + FP_MIN(left, end_clip) : FP_MIN(llrint(allowed * fps), total);
    r->kept = cut_tail ? (fp_range){0, keep} : (fp_range){total - keep, total};
}

/* The number of latent frames. It is -1 where Lance's frame count is negative, because Python's
 * division rounds down. */
static int64_t latent_total(const settings *s, double seconds) {
    if (s->whole_seconds)
        seconds = nearbyint(seconds);
    if (!s->truncate)
        seconds = fmin(seconds, s->max_seconds);
    if (s->whole_seconds)
        seconds = nearbyint(seconds);
    int64_t frames = llrint(fmin(seconds * (double)s->sample_fps, 1e15));
    if (s->length_type == KN_PLUS_1 && s->whole_seconds)
        frames++;
    else if (s->length_type == KN_PLUS_1)
        frames = frames / s->temporal * s->temporal + 1 - (frames % s->temporal ? 0 : s->temporal);
    return frames < 0 ? -1 : frames / s->temporal;
}

/* Fills counts[] with each clip's number of frames. */
static void share_out(const settings *s, const reel *r, int64_t latents, int64_t *counts) {
    int64_t position = 0, spare = latents;
    for (size_t i = 0; i < r->count; i++) {
        double share =
            (double)fp_range_length(kept_part(r, i, &position)) / (double)fp_range_length(r->kept);
        counts[i] = (int64_t)(share * (double)latents);
        spare -= counts[i];
    }
    bool add_one = s->length_type == KN_PLUS_1;
    position = 0;
    for (size_t i = 0; i < r->count; i++) {
        if (!fp_range_length(kept_part(r, i, &position)))
            continue;
        counts[i] = (counts[i] + (spare-- > 0)) * s->temporal + add_one;
        add_one = false;
    }
}

static bool spread(const reel *r, const int64_t *counts, fp_pick *pick, fp_error *error) {
    int64_t position = 0, offset = 0;
    for (size_t i = 0; i < r->count && counts[i] >= 0; i++) {
        fp_range clip = kept_part(r, i, &position);
        int64_t *indices = fp_pick_extend(pick, counts[i], error);
        if (!indices)
            return false;
        /* Lance adds the clip's offset on the reel before it rounds down. That sum can round a
         * point up to the next frame, so the offset is added here too. */
        for (int64_t k = 0; k < counts[i]; k++)
            indices[k] =
                clip.start - offset +
                (int64_t)(fp_grid_numpy(k, counts[i], fp_range_length(clip) - 1) + (double)offset);
        offset += fp_range_length(clip);
    }
    return true;
}

static bool sample(const void *given, const fp_subject *subject, fp_rng *rng, fp_pick *pick,
                   fp_error *error) {
    const settings *s = given;
    if (subject->fps <= 0)
        return fp_lacks_fps(error);
    double fps =
        s->exact_fps || nearbyint(subject->fps) == 0 ? subject->fps : nearbyint(subject->fps);
    reel r = {.clips = subject->clips, .count = subject->clip_count};
    for (size_t i = 0; i < r.count; i++)
        r.kept.end += fp_range_length(r.clips[i]);
    int64_t frames = r.kept.end;
    if (s->truncate)
        truncate_reel(&r, fps, s->max_seconds);

    if (fp_range_length(r.kept)) {
        int64_t *counts = fp_ints_try_extend(&pick->values, 2 * r.count);
        if (!counts)
            return fp_out_of_memory(error);
        share_out(s, &r, latent_total(s, seconds_of(&r, fps)), counts);
        for (size_t i = 0; i < r.count; i++)
            counts[r.count + i] = (counts[i] + s->temporal - 1) / s->temporal;
        if (!spread(&r, counts, pick, error))
            return false;
    }
    if (pick->indices.count)
        return true;
    return fp_fail(error, FP_TOO_SHORT, "%" PRId64 " frames at %g a second leave none to pick",
                   frames, fps);
}

const fp_sampler fp_multi_clip_sampler = {
    .name = "multi-clip",
    .alias = "multi-clips",
    .summary = "one sample at a target rate over all of a row's clips",
    .options = options,
    .settings_size = sizeof(settings),
    .fields = fields,
    .joins_clips = true,
    .sample = sample,
};
