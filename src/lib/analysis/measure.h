/* The part of a video's pictures that lies outside of black bars. */
#ifndef FP_ANALYSIS_MEASURE_H
#define FP_ANALYSIS_MEASURE_H

#include "lib/analysis/findings.h"
#include "lib/video/planes.h"
#include "lib/video/video.h"

/* Each row's and column's highest mean luma so far. Start with a zeroed one. */
typedef struct {
    int width, height; /* of the first picture; the box of others is the whole of them */
    bool size_changes;
    uint8_t *columns, *rows;
} fp_content_finder;

/* False where memory has run out. */
bool fp_content_add(fp_content_finder *finder, const fp_planes *planes);

/* Of all the pictures so far, of which there is at least one. */
fp_box fp_content_box(const fp_content_finder *finder);

void fp_content_free(fp_content_finder *finder);

/* The one pass over a video's pictures: which of them are looked at, and who gets their thumbnails.
 */

/* Fills empty findings as their `search` asks. */
bool fp_run_pass(fp_findings *findings, fp_video *video, const fp_count *count, fp_error *error);

#endif
