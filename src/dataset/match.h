/* Checks that a manifest's record still fits its video, and finds the count that numbers the frames
 * as the record's indices do. This is all of `verify`, and the step before the pictures in
 * `extract` and in a Python dataset.
 *
 * A video can be counted in three tiers (by its index, a scan or a decode), which may disagree on a
 * damaged file. The cheapest count that agrees with the record is taken. */
#ifndef FP_DATASET_MATCH_H
#define FP_DATASET_MATCH_H

#include "lib/video/video.h"
#include "table/row.h"
#include "text/buffer.h"

/* Set the members down to `video`, and zero the rest. */
typedef struct {
    int least_tier; /* --count, as an fp_tier */
    bool strict;
    bool for_pictures;     /* the count will be used to fetch pictures */
    bool takes_any_format; /* compare only the number of frames: not size, rate or codec */
    /* The caller owns it. It keeps its counts while the records of one video follow each other. */
    fp_video *video;

    const fp_count *count; /* the result of the latest fp_match_video */
    /* A cache of the versions of videos whose index a scan has confirmed. */
    uint64_t confirmed_versions[1024];
    fp_buffer scratch;
} fp_match;

/* Replaces `indices` with the row's. A catalog's row has none, which fails only `for_pictures`. */
bool fp_match_read_indices(fp_match *match, const fp_row *row, fp_ints *indices, fp_error *error);

/* Counts the row's video, which is open as `source`, and checks the row's facts and `indices`. */
bool fp_match_video(fp_match *match, const fp_row *row, const fp_ints *indices, fp_source *source,
                    fp_error *error);

void fp_match_free(fp_match *match);

#endif
