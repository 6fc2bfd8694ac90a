/* The one pass over a video's pictures: which of them are looked at, and who gets their thumbnails.
 */
#ifndef FP_ANALYSIS_PASS_H
#define FP_ANALYSIS_PASS_H

#include "lib/analysis/findings.h"
#include "lib/video/video.h"

/* Fills empty findings as their `search` asks. */
bool fp_run_pass(fp_findings *findings, fp_video *video, const fp_count *count, fp_error *error);

#endif
