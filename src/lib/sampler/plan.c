#include "lib/sampler/plan.h"

#include <stdlib.h>

#include "lib/util/number.h"
#include "lib/util/text.h"

bool fp_plan_fill(fp_plan *plan, const fp_sampler *sampler, const fp_choices *choices,
                  fp_error *error) {
    plan->sampler = sampler;
    plan->settings = calloc(1, FP_MAX(sampler->settings_size, 1));
    if (!plan->settings)
        return fp_out_of_memory(error);
    if (!fp_choices_apply(choices, sampler->options, plan->settings, error))
        return false;
    plan->needs = sampler->needs_with ? sampler->needs_with(plan->settings) : sampler->needs;
    return !sampler->prepare || sampler->prepare(plan->settings, error);
}

void fp_plan_clear(fp_plan *plan) {
    free(plan->settings);
    *plan = (fp_plan){0};
}

/* Drawing -------------------------------------------------------------------------------------- */

/* The state of one call. Records are numbered from 0, and those that are too short count too. */
typedef struct {
    fp_drawer *drawer;
    const fp_draw_request *request;
    int64_t first, end; /* the records that are wanted */
    int64_t next;
    int64_t missed, last_missed_clip; /* of the wanted records that were too short */
} drawing;

static bool draws_each_clip(const fp_draw_request *request) {
    return request->clips->count && !request->plan->sampler->joins_clips;
}

static size_t count_streams(const fp_draw_request *request) {
    return draws_each_clip(request) ? request->clips->count : 1;
}

/* What the records of one random stream have in common. */
static fp_drawn describe_stream(const fp_draw_request *request, size_t stream) {
    const fp_ranges *clips = request->clips;
    if (!draws_each_clip(request))
        return (fp_drawn){.clips = clips->count ? clips->at : NULL,
                          .clip_count = FP_MAX(clips->count, 1),
                          .clip_number = -1};
    int64_t index = request->clip_places ? request->clip_places[stream] : (int64_t)stream;
    return (fp_drawn){.clips = &clips->at[stream],
                      .clip_count = 1,
                      .clip_number = request->first_clip_number + index};
}

/* `whole` is the range of all frames, and must last as long as the subject. */
static fp_subject subject_of(const fp_draw_request *request, const fp_drawn *drawn,
                             const fp_range *whole) {
    return (fp_subject){.clips = drawn->clips ? drawn->clips : whole,
                        .clip_count = drawn->clip_count,
                        .fps = request->fps,
                        .timeline = request->timeline};
}

static int64_t count_parts(const fp_plan *plan, const fp_subject *subject) {
    return plan->sampler->count_parts ? plan->sampler->count_parts(plan->settings, subject) : 1;
}

/* A stream's key is the path, followed by #START:END for each of its clips: "a.mp4#0:120". */
static bool seed_stream(fp_drawer *drawer, const fp_draw_request *request, const fp_drawn *drawn,
                        fp_rng *rng, fp_error *error) {
    enum { LONGEST_CLIP = 2 * (1 + FP_LONGEST_INT) };
    fp_text key = fp_path_key(request->path);
    if (drawn->clips) {
        if (!FP_TRY_RESERVE(&drawer->key, key.size + drawn->clip_count * LONGEST_CLIP))
            return fp_out_of_memory(error);
        char *start = (char *)drawer->key.at;
        char *at = mempcpy(start, key.data, key.size);
        for (size_t i = 0; i < drawn->clip_count; i++) {
            *at++ = '#';
            at = fp_write_int(at, drawn->clips[i].start);
            *at++ = ':';
            at = fp_write_int(at, drawn->clips[i].end);
        }
        key = fp_text_between(start, at);
    }
    fp_rng_seed(rng, request->seed, request->epoch, key);
    return true;
}

/* Draws the next record, even if it is not wanted, because later ones depend on the random numbers
 * that it uses. A record that is too short is counted, and leaves its message in `error`. */
static bool draw_record(drawing *d, const fp_drawn *drawn, const fp_subject *subject, fp_rng *rng,
                        fp_error *error) {
    const fp_plan *plan = d->request->plan;
    fp_pick *pick = &d->drawer->pick;
    bool is_wanted = d->next++ >= d->first;
    pick->indices.count = pick->values.count = 0;
    if (plan->sampler->sample(plan->settings, subject, rng, pick, error))
        return !is_wanted || d->request->take(d->request->context, drawn, error);
    if (error->cause != FP_TOO_SHORT)
        return false;
    d->missed += is_wanted;
    d->last_missed_clip = drawn->clip_number;
    return true;
}

static bool draw_stream(drawing *d, size_t stream, fp_error *error) {
    const fp_draw_request *request = d->request;
    fp_range whole = {0, request->frames};
    fp_drawn drawn = describe_stream(request, stream);
    fp_subject subject = subject_of(request, &drawn, &whole);
    int64_t parts = count_parts(request->plan, &subject);
    if (d->next + parts * request->draws <= d->first) {
        d->next += parts * request->draws;
        return true;
    }

    fp_rng rng;
    if (!seed_stream(d->drawer, request, &drawn, &rng, error))
        return false;
    drawn.pick = &d->drawer->pick;
    for (drawn.draw = 0; drawn.draw < request->draws && d->next < d->end; drawn.draw++)
        for (subject.part = 0; subject.part < parts && d->next < d->end; subject.part++)
            if (!draw_record(d, &drawn, &subject, &rng, error))
                return false;
    return true;
}

static bool draw_wanted(drawing *d, fp_error *error) {
    size_t streams = count_streams(d->request);
    for (size_t stream = 0; stream < streams && d->next < d->end; stream++)
        if (!draw_stream(d, stream, error))
            return false;
    if (!d->missed)
        return true;
    int64_t wanted = d->next - d->first;
    if (draws_each_clip(d->request))
        fp_error_prefix(error, "clip %" PRId64, d->last_missed_clip);
    if (wanted > 1)
        fp_error_prefix(error, "%" PRId64 " of %" PRId64 " records are missing", d->missed, wanted);
    return false;
}

bool fp_draw_all(fp_drawer *drawer, const fp_draw_request *request, fp_error *error) {
    drawing d = {.drawer = drawer, .request = request, .end = INT64_MAX};
    return draw_wanted(&d, error);
}

bool fp_draw_one(fp_drawer *drawer, const fp_draw_request *request, int64_t number,
                 fp_error *error) {
    drawing d = {.drawer = drawer, .request = request, .first = number, .end = number + 1};
    return draw_wanted(&d, error);
}

int64_t fp_count_draws(const fp_draw_request *request) {
    fp_range whole = {0, request->frames};
    int64_t parts = 0;
    for (size_t stream = 0; stream < count_streams(request); stream++) {
        fp_drawn drawn = describe_stream(request, stream);
        fp_subject subject = subject_of(request, &drawn, &whole);
        parts += count_parts(request->plan, &subject);
    }
    return parts * request->draws;
}

bool fp_fail_on_output_size(fp_error *error) {
    return fp_fail(error, FP_UNSUPPORTED,
                   "its records would be past the limit of %d MiB for one input",
                   FP_MAX_OUTPUT_BYTES >> 20);
}

void fp_drawer_free(fp_drawer *drawer) {
    fp_ints_free(&drawer->pick.indices);
    fp_ints_free(&drawer->pick.values);
    free(drawer->key.at);
}
