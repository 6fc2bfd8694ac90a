/* The fine detail of a picture, at one size for every video. */
#ifndef FP_ANALYSIS_SHARPNESS_H
#define FP_ANALYSIS_SHARPNESS_H

#include "lib/analysis/findings.h"
#include "lib/video/planes.h"

/* The root mean square of the Laplacian of the luma in `box`, once that is averaged to 180 pixels
 * on its short side. `scratch` keeps its memory from call to call. Negative where that has run out.
 */
float fp_sharpness(const fp_planes *planes, fp_box box, fp_byte_array *scratch);

#endif
