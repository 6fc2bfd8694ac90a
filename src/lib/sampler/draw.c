#include "lib/sampler/draw.h"

#include <stdlib.h>

#include "lib/util/digits.h"
#include "lib/util/path.h"

/* The records of one video that the sampler could not give. */
typedef struct {
    int64_t tried, missed, last_clip;
} shortfall;

/* A stream for each video and clip, so that a record depends on nothing but its own row. Its key is
 * the path, and #START:END for each clip. */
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

/* False for any failure but FP_TOO_SHORT, which is counted and leaves its latest message. */
static bool draw_stream(fp_drawer *drawer, const fp_draw_request *request, fp_drawn drawn,
                        shortfall *so_far, fp_error *error) {
    const fp_sampler *sampler = request->plan->sampler;
    const void *settings = request->plan->settings;
    fp_pick *pick = &drawer->pick;
    fp_range whole = {0, request->frames};
    fp_subject subject = {.clips = drawn.clips ? drawn.clips : &whole,
                          .clip_count = drawn.clip_count,
                          .fps = request->fps,
                          .timeline = request->timeline};
    int64_t parts = sampler->count_parts ? sampler->count_parts(settings, &subject) : 1;
    fp_rng rng;
    if (!seed_stream(drawer, request, &drawn, &rng, error))
        return false;

    for (drawn.draw = 0; drawn.draw < request->draws; drawn.draw++) {
        for (subject.part = 0; subject.part < parts; subject.part++) {
            pick->indices.count = pick->values.count = 0;
            so_far->tried++;
            if (sampler->sample(settings, &subject, &rng, pick, error)) {
                if (!request->take(request->context, &drawn, error))
                    return false;
            } else if (error->cause == FP_TOO_SHORT) {
                so_far->missed++;
                so_far->last_clip = drawn.clip_number;
            } else {
                return false;
            }
        }
    }
    return true;
}

bool fp_drawer_run(fp_drawer *drawer, const fp_draw_request *request, fp_error *error) {
    const fp_ranges *clips = request->clips;
    bool per_clip = clips->count && !request->plan->sampler->joins_clips;
    fp_drawn drawn = {.clips = clips->count ? clips->at : NULL,
                      .clip_count = FP_MAX(clips->count, 1),
                      .clip_number = -1,
                      .pick = &drawer->pick};
    shortfall so_far = {0};
    for (size_t i = 0; i < (per_clip ? clips->count : 1); i++) {
        if (per_clip) {
            drawn.clips = &clips->at[i];
            drawn.clip_count = 1;
            int64_t place = request->clip_places ? request->clip_places[i] : (int64_t)i;
            drawn.clip_number = request->first_clip_number + place;
        }
        if (!draw_stream(drawer, request, drawn, &so_far, error))
            return false;
    }
    if (!so_far.missed)
        return true;
    if (per_clip)
        fp_error_prefix(error, "clip %" PRId64, so_far.last_clip);
    if (so_far.tried > 1)
        fp_error_prefix(error, "%" PRId64 " of %" PRId64 " records are missing", so_far.missed,
                        so_far.tried);
    return false;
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
