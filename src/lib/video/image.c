#include "lib/video/image.h"

#include "lib/util/limits.h"

bool fp_check_image_size(int width, int height, fp_error *error) {
    if (width > FP_MAX_IMAGE_SIDE || height > FP_MAX_IMAGE_SIDE)
        return fp_fail(error, FP_UNSUPPORTED, "%dx%d is past the limit of %d pixels a side", width,
                       height, FP_MAX_IMAGE_SIDE);
    if ((width + FP_IMAGE_MARGIN) * (height + FP_IMAGE_MARGIN) >= FP_MAX_IMAGE_AREA)
        return fp_fail(error, FP_UNSUPPORTED,
                       "%dx%d is past FFmpeg's limit on a picture's area: (width + %d) * (height + "
                       "%d) must be below %d, as in 16255x16255",
                       width, height, FP_IMAGE_MARGIN, FP_IMAGE_MARGIN, FP_MAX_IMAGE_AREA);
    return true;
}
