#include "lib/sampler/sampler.h"

#include "lib/util/error.h"
#include "registered.h"

const fp_sampler_field fp_range_fields[] = {
    {.name = "start_frame"}, {.name = "end_frame"}, {.name = "total_frames"}, {0}};

int64_t *fp_pick_extend(fp_pick *pick, int64_t count, fp_error *error) {
    if (count > FP_MAX_INDICES - (int64_t)pick->indices.count) {
        fp_error_set(error, FP_UNSUPPORTED, "the record would be past the limit of %d indices",
                     FP_MAX_INDICES);
        return NULL;
    }
    int64_t *indices = fp_ints_try_extend(&pick->indices, (size_t)count);
    if (!indices)
        fp_error_set(error, FP_UNREADABLE, FP_OUT_OF_MEMORY);
    return indices;
}

bool fp_pick_run(fp_pick *pick, int64_t start, int64_t count, int64_t stride, fp_error *error) {
    int64_t *indices = fp_pick_extend(pick, count, error);
    if (!indices)
        return false;
    for (int64_t i = 0; i < count; i++)
        indices[i] = start + i * stride;
    return true;
}

bool fp_pick_add_values(fp_pick *pick, const int64_t *values, size_t count, fp_error *error) {
    int64_t *added = fp_ints_try_extend(&pick->values, count);
    if (!added)
        return fp_out_of_memory(error);
    memcpy(added, values, count * sizeof *values);
    return true;
}

bool fp_pick_describe_range(fp_pick *pick, fp_range clip, fp_error *error) {
    const int64_t values[] = {clip.start, clip.end, fp_range_length(clip)};
    return fp_pick_add_values(pick, values, FP_COUNT(values), error);
}

bool fp_too_short(fp_error *error, int64_t frames, int64_t needed) {
    return fp_fail(error, FP_TOO_SHORT, "%" PRId64 " frame%s, and the sampler needs %" PRId64,
                   frames, frames == 1 ? "" : "s", needed);
}

bool fp_lacks_fps(fp_error *error) {
    return fp_fail(error, FP_BAD_ROW, "the row has no fps, which this sampler needs");
}

/* The samplers of registry.mk ------------------------------------------------------------------ */

#define DECLARE(name) extern const fp_sampler fp_##name##_sampler;
#define LIST(name) &fp_##name##_sampler,
FP_EACH_SAMPLER(DECLARE)
const fp_sampler *const fp_samplers[] = {FP_EACH_SAMPLER(LIST) NULL};

const fp_sampler *fp_sampler_find(const char *name, fp_error *error) {
    for (const fp_sampler *const *each = fp_samplers; *each; each++)
        if (fp_is_called((*each)->name, name) ||
            ((*each)->alias && fp_is_called((*each)->alias, name)))
            return *each;
    fp_nearest nearest = {.typed = fp_text_of(name)};
    for (const fp_sampler *const *each = fp_samplers; *each; each++)
        fp_nearest_consider(&nearest, fp_text_of((*each)->name));
    fp_error_set(error, FP_BAD_ARGUMENT, "no sampler is called '%.100s'", name);
    fp_nearest_suggest(&nearest, "", error);
    for (const fp_sampler *const *each = fp_samplers; *each; each++)
        fp_error_append(error, "%s%s", each == fp_samplers ? "; there are: " : ", ", (*each)->name);
    return NULL;
}

bool fp_sampler_check_option(const fp_sampler *sampler, const char *name, const char *origin,
                             fp_error *error) {
    if (fp_option_find(sampler->options, name))
        return true;
    fp_error_set(error, FP_BAD_ARGUMENT, "the %s sampler does not take %s", sampler->name, origin);
    const char *separator = "; it is for -s ";
    for (const fp_sampler *const *other = fp_samplers; *other; other++) {
        if (!fp_option_find((*other)->options, name))
            continue;
        fp_error_append(error, "%s%s", separator, (*other)->name);
        separator = ", ";
    }
    return false;
}
