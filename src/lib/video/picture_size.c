#include "lib/video/picture_size.h"

#include <limits.h>
#include <math.h>

#include "lib/video/fetch.h"
#include "lib/video/numbering.h"
#include "lib/video/shape.h"

/* Sets the video's `pixel_aspect`. */
static bool find_pixel_aspect(fp_video *video, const fp_count *count, fp_error *error) {
    AVRational aspect;
    if (!fp_pixel_aspect_from_headers(video, count, &aspect)) {
        int64_t first_frame = 0;
        fp_request request = {.frames = &(fp_ints){.at = &first_frame, .count = 1},
                              .pixel_aspect = &aspect};
        if (video->source->failure)
            return fp_fail_to_read(video->source, error);
        if (!fp_read_pictures(video, count, &request, error))
            return false;
    }
    bool is_valid = aspect.num > 0 && aspect.den > 0;
    video->pixel_aspect = is_valid ? av_q2d(aspect) : 1;
    return true;
}

/* Upright, with square pixels. */
static fp_size scale_to_short_side(const fp_count *count, double pixel_aspect, int short_side) {
    double width = count->width * pixel_aspect, height = count->height;
    double scale = short_side / fmin(width, height);
    fp_size size = {.width = (int)lround(fmin(width * scale, INT_MAX)),
                    .height = (int)lround(fmin(height * scale, INT_MAX))};
    return count->rotation % 180 ? (fp_size){.width = size.height, .height = size.width} : size;
}

bool fp_resolve_shape(fp_video *video, const fp_count *count, const fp_shape *shape,
                      fp_shape *exact, fp_error *error) {
    fp_size size = {.width = count->info.width, .height = count->info.height};
    if (shape->width) {
        size = (fp_size){.width = shape->width, .height = shape->height};
    } else if (shape->short_side) {
        if (!video->pixel_aspect && !find_pixel_aspect(video, count, error))
            return false;
        size = scale_to_short_side(count, video->pixel_aspect, shape->short_side);
    }
    size = fp_fit_size(shape, size);
    if (!fp_check_image_size(size.width, size.height, error) || !fp_check_crop(shape, size, error))
        return false;
    *exact = (fp_shape){.width = size.width,
                        .height = size.height,
                        .crop_width = shape->crop_width,
                        .crop_height = shape->crop_height};
    return true;
}
