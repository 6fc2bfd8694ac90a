/* The fine detail of a picture, at one size for every video. */
#ifndef FP_ANALYSIS_SHARPNESS_H
#define FP_ANALYSIS_SHARPNESS_H

#include "lib/analysis/findings.h"
#include "lib/video/planes.h"

/* The root mean square of the Laplacian of the luma in `box`, once that is averaged to 180 pixels
 * on its short side. `turn` counts the calls, and chooses the rows that are sampled. `scratch`
 * keeps its memory from call to call. Negative where that has run out.
 */
float fp_sharpness(const fp_planes *planes, fp_box box, int64_t turn, fp_byte_array *scratch);

#endif
