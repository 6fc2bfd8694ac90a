#include "lib/video/shape.h"

#include <inttypes.h>
#include <limits.h>
#include <math.h>

#include "lib/util/array.h"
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

static int side_from_multiples(double multiples, int multiple) {
    return (int)fmin(fmax(multiples, 1) * multiple, INT_MAX);
}

/* Applies `size_multiple` and `max_pixels`. The steps and their order are those of Qwen-VL's
 * smart_resize, so that both give the same size. Like Python's round, rint rounds a half to
 * even. */
static fp_size fit_size(const fp_shape *shape, fp_size size) {
    int multiple = FP_MAX(shape->size_multiple, 1);
    double width = size.width, height = size.height;
    fp_size rounded = {.width = side_from_multiples(rint(width / multiple), multiple),
                       .height = side_from_multiples(rint(height / multiple), multiple)};
    if (!shape->max_pixels || (int64_t)rounded.width * rounded.height <= shape->max_pixels)
        return rounded;
    double excess = sqrt(width * height / (double)shape->max_pixels);
    return (fp_size){.width = side_from_multiples(floor(width / excess / multiple), multiple),
                     .height = side_from_multiples(floor(height / excess / multiple), multiple)};
}

static bool check_crop(const fp_shape *shape, fp_size size, fp_error *error) {
    if (shape->crop_width <= size.width && shape->crop_height <= size.height)
        return true;
    return fp_fail(error, FP_UNSUPPORTED, "a crop of %dx%d does not fit pictures of %dx%d",
                   shape->crop_width, shape->crop_height, size.width, size.height);
}

/* The result has square pixels. */
static fp_size scale_to_short_side(fp_size coded, double pixel_aspect, int short_side) {
    double width = coded.width * pixel_aspect, height = coded.height;
    double scale = short_side / fmin(width, height);
    return (fp_size){.width = (int)lround(fmin(width * scale, INT_MAX)),
                     .height = (int)lround(fmin(height * scale, INT_MAX))};
}

bool fp_exact_shape(const fp_shape *shape, fp_size coded, int rotation, double pixel_aspect,
                    fp_shape *exact, fp_error *error) {
    fp_size size = fp_rotate_size(coded, rotation);
    if (shape->width)
        size = (fp_size){.width = shape->width, .height = shape->height};
    else if (shape->short_side)
        size =
            fp_rotate_size(scale_to_short_side(coded, pixel_aspect, shape->short_side), rotation);
    size = fit_size(shape, size);
    if (!fp_check_image_size(size.width, size.height, error) || !check_crop(shape, size, error))
        return false;
    *exact = (fp_shape){.width = size.width,
                        .height = size.height,
                        .crop_width = shape->crop_width,
                        .crop_height = shape->crop_height};
    return true;
}

fp_size fp_picture_size(const fp_shape *exact) {
    if (exact->crop_width)
        return (fp_size){.width = exact->crop_width, .height = exact->crop_height};
    return (fp_size){.width = exact->width, .height = exact->height};
}

void fp_crop_image(const fp_shape *exact, fp_image *image) {
    fp_size size = fp_picture_size(exact);
    size_t top = (size_t)(image->height - size.height) / 2;
    size_t left = (size_t)(image->width - size.width) / 2;
    image->pixels += top * image->stride + left * 3;
    image->width = size.width;
    image->height = size.height;
}

static bool check_members(const fp_shape *shape, fp_error *error) {
    if (shape->width < 0 || shape->height < 0 || shape->short_side < 0 || shape->crop_width < 0 ||
        shape->crop_height < 0 || shape->max_pixels < 0 || shape->size_multiple < 0)
        return fp_bad_argument(error, "the shape has a negative size");
    if (!shape->width != !shape->height || (shape->width && shape->short_side))
        return fp_bad_argument(error, "a shape has both width and height, or else short_side");
    if (!shape->crop_width != !shape->crop_height)
        return fp_bad_argument(error, "a shape has both crop_width and crop_height, or neither");
    if (shape->max_pixels && (shape->width || shape->short_side))
        return fp_bad_argument(error, "a shape has a size or max_pixels, and not both");
    return true;
}

/* The smallest width and height that the shape can give, whatever the video. */
static fp_size least_size(const fp_shape *shape) {
    fp_size asked = {.width = FP_MAX(shape->width, shape->short_side),
                     .height = FP_MAX(shape->height, shape->short_side)};
    return fit_size(shape, asked);
}

static bool check_room_for_crop(const fp_shape *shape, fp_error *error) {
    fp_size least = least_size(shape);
    int width = shape->crop_width, height = shape->crop_height;
    if (shape->width)
        return check_crop(shape, least, error);
    if (shape->short_side && FP_MIN(width, height) > least.width)
        return fp_bad_argument(error, "a crop of %dx%d does not fit a short side of %d", width,
                               height, least.width);
    int64_t budget = FP_MAX(shape->max_pixels, (int64_t)least.width * least.height);
    if (shape->max_pixels && (int64_t)width * height > budget)
        return fp_bad_argument(error, "a crop of %dx%d does not fit %" PRId64 " pixels", width,
                               height, shape->max_pixels);
    return true;
}

static bool check_sizes(const fp_shape *shape, fp_error *error) {
    fp_size least = least_size(shape);
    if (!fp_check_image_size(least.width, least.height, error))
        return false;
    if (!fp_check_image_size(shape->crop_width, shape->crop_height, error))
        return false;
    return check_room_for_crop(shape, error);
}

bool fp_check_shape(const fp_shape *shape, fp_error *error) {
    if (!check_members(shape, error))
        return false;
    if (check_sizes(shape, error))
        return true;
    error->cause = FP_BAD_ARGUMENT;
    return false;
}
