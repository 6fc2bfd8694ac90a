/* A copy is the small MP4 that `pack` makes of one clip, or of a record's frames.
 *
 *   row --catalog.h--> copies --pass.h--> pictures --encoder.h--> files --catalog.h--> records
 *
 * catalog.h finds the copies that a row asks for. pass.h decodes the source once and gives each
 * copy its pictures, which encoder.h writes with the times of times.h. */
#ifndef FP_CLI_COPIES_COPY_H
#define FP_CLI_COPIES_COPY_H

#include "lib/util/array.h"
#include "lib/video/shape.h"

typedef struct {
    fp_range range;         /* of the source's frames */
    const fp_ints *indices; /* if not NULL, it has only these of them, in this order */
    size_t clip;            /* its number among the row's clips */
    fp_rect box;            /* with --crop-bars; otherwise zeros */
    fp_geometry geometry;
    char *name; /* of its file, below the output folder */
    bool is_written;
} fp_copy;

typedef struct {
    fp_copy *at;
    size_t count, capacity;
} fp_copies;

static inline int64_t fp_copy_length(const fp_copy *copy) {
    return copy->indices ? (int64_t)copy->indices->count : copy->range.end - copy->range.start;
}

/* The source's frame that the copy's frame `number` shows. */
static inline int64_t fp_copy_frame(const fp_copy *copy, int64_t number) {
    return copy->indices ? copy->indices->at[number] : copy->range.start + number;
}

/* The least step from one of its frames to the next: 0 if one repeats, and below 0 if they are out
 * of order. */
static inline int64_t fp_copy_least_step(const fp_copy *copy) {
    int64_t least = 1;
    for (size_t i = 1; copy->indices && i < copy->indices->count; i++)
        least = FP_MIN(least, copy->indices->at[i] - copy->indices->at[i - 1]);
    return least;
}

#endif
