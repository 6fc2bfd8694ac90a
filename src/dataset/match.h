/* Whether a manifest's record still fits its video, and which count its indices go by. This is all
 * of `verify`, and the first half of `extract` and of a Python dataset's item. */
#ifndef FP_DATASET_MATCH_H
#define FP_DATASET_MATCH_H

#include "lib/video/video.h"
#include "table/row.h"
#include "text/buffer.h"

/* Start with the first group set and the rest zeroed. */
typedef struct {
    int least_tier; /* an fp_tier */
    bool strict;
    bool for_pictures;     /* frames will be fetched by the count */
    bool takes_any_format; /* only the number of frames must be the record's */
    /* The caller's. Records of one video follow each other, and share its counts. */
    fp_video *video;

    uint64_t sound_versions[1024]; /* of some videos whose index a scan has confirmed */
    const fp_count *count;         /* that the latest record was checked against */
    fp_buffer scratch;
} fp_match;

/* Replaces `indices`. A catalog's row has none, which is fine unless pictures are wanted. */
bool fp_match_read_indices(fp_match *match, const fp_row *row, fp_ints *indices, fp_error *error);

/* Then: counts the row's video, and checks the record's facts and indices. */
bool fp_match_video(fp_match *match, const fp_row *row, const fp_ints *indices, fp_source *source,
                    fp_error *error);

void fp_match_free(fp_match *match);

#endif
