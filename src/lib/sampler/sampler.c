#include "lib/sampler/sampler.h"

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
