#include "lib/video/wanted.h"

#include "lib/util/error.h"
#include "lib/util/limits.h"

enum { POSITION_BITS = 24, POSITION_MASK = (1 << POSITION_BITS) - 1 };
_Static_assert((int)FP_MAX_INDICES <= POSITION_MASK, "a position must fit its bits");

bool fp_wanted_add(fp_wanted *wanted, int64_t frame, size_t position, fp_error *error) {
    int64_t place = frame << POSITION_BITS | (int64_t)position;
    return fp_ints_try_add(&wanted->places, place) || fp_out_of_memory(error);
}

bool fp_wanted_sort(fp_wanted *wanted, fp_error *error) {
    fp_ints *frames = &wanted->frames;
    fp_ints_sort(&wanted->places);
    frames->count = 0;
    for (size_t i = 0; i < wanted->places.count; i++) {
        int64_t frame = wanted->places.at[i] >> POSITION_BITS;
        bool is_new = !frames->count || frames->at[frames->count - 1] != frame;
        if (is_new && !fp_ints_try_add(frames, frame))
            return fp_out_of_memory(error);
    }
    return true;
}

fp_range fp_wanted_places(const fp_wanted *wanted, int64_t frame) {
    return (fp_range){.start = (int64_t)fp_ints_rank(&wanted->places, frame << POSITION_BITS),
                      .end = (int64_t)fp_ints_rank(&wanted->places, (frame + 1) << POSITION_BITS)};
}

size_t fp_wanted_position(const fp_wanted *wanted, int64_t place) {
    return (size_t)wanted->places.at[place] & POSITION_MASK;
}

void fp_wanted_free(fp_wanted *wanted) {
    fp_ints_free(&wanted->frames);
    fp_ints_free(&wanted->places);
}
