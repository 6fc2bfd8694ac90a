#include "lib/video/shape.h"

#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <string.h>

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

/* A shape for one video ----------------------------------------------------------------------- */

static int side_from_multiples(double multiples, int multiple) {
    return (int)fmin(fmax(multiples, 1) * multiple, INT_MAX);
}

/* Applies `size_multiple`, `max_pixels` and `min_pixels`. The steps and their order are those of
 * Qwen-VL's smart_resize, so that both give the same size. Like Python's round, rint rounds a half
 * to even. */
static fp_size fit_size(const fp_shape *shape, fp_size size) {
    int multiple = FP_MAX(shape->size_multiple, 1);
    double width = size.width, height = size.height;
    fp_size rounded = {.width = side_from_multiples(rint(width / multiple), multiple),
                       .height = side_from_multiples(rint(height / multiple), multiple)};
    int64_t area = (int64_t)rounded.width * rounded.height;
    if (shape->max_pixels && area > shape->max_pixels) {
        double excess = sqrt(width * height / (double)shape->max_pixels);
        return (fp_size){.width = side_from_multiples(floor(width / excess / multiple), multiple),
                         .height =
                             side_from_multiples(floor(height / excess / multiple), multiple)};
    }
    if (area < shape->min_pixels) {
        double growth = sqrt((double)shape->min_pixels / (width * height));
        return (fp_size){.width = side_from_multiples(ceil(width * growth / multiple), multiple),
                         .height = side_from_multiples(ceil(height * growth / multiple), multiple)};
    }
    return rounded;
}

static bool check_crop(const fp_shape *shape, fp_size size, fp_error *error) {
    if (shape->crop_width <= size.width && shape->crop_height <= size.height)
        return true;
    return fp_fail(error, FP_UNSUPPORTED, "a crop of %dx%d does not fit pictures of %dx%d",
                   shape->crop_width, shape->crop_height, size.width, size.height);
}

/* The smallest size with square pixels that shows the box, and is at least `least` on each side. */
static fp_size scale_to_cover(const fp_geometry *geometry, double pixel_aspect, fp_size least) {
    double width = geometry->box.width, height = geometry->box.height;
    if (geometry->rotation % 180)
        height *= pixel_aspect;
    else
        width *= pixel_aspect;
    double scale = fmax(least.width / width, least.height / height);
    return (fp_size){.width = (int)lround(fmin(width * scale, INT_MAX)),
                     .height = (int)lround(fmin(height * scale, INT_MAX))};
}

static bool check_box(fp_rect box, fp_size upright, fp_cause cause, fp_error *error) {
    if (box.left <= upright.width - box.width && box.top <= upright.height - box.height)
        return true;
    return fp_fail(error, cause, "a box of %dx%d at (%d, %d) reaches outside pictures of %dx%d",
                   box.width, box.height, box.left, box.top, upright.width, upright.height);
}

bool fp_check_recorded_box(fp_rect box, fp_size upright, fp_error *error) {
    return check_box(box, upright, FP_MISMATCH, error);
}

static bool find_box(const fp_shape *shape, fp_geometry *geometry, fp_error *error) {
    fp_size upright = geometry->upright;
    fp_rect box = {.left = shape->box_left,
                   .top = shape->box_top,
                   .width = shape->box_width ? shape->box_width : upright.width,
                   .height = shape->box_height ? shape->box_height : upright.height};
    geometry->box = box;
    return check_box(box, upright, FP_BAD_ARGUMENT, error);
}

static void keep_centre(fp_geometry *geometry, fp_size size) {
    geometry->kept = (fp_rect){.left = (geometry->scaled.width - size.width) / 2,
                               .top = (geometry->scaled.height - size.height) / 2,
                               .width = size.width,
                               .height = size.height};
}

/* For a shape without a cover. */
static bool find_size(const fp_shape *shape, double pixel_aspect, fp_geometry *geometry,
                      fp_error *error) {
    fp_size size = {.width = geometry->box.width, .height = geometry->box.height};
    fp_size square = {.width = shape->short_side, .height = shape->short_side};
    if (shape->width)
        size = (fp_size){.width = shape->width, .height = shape->height};
    else if (shape->short_side)
        size = scale_to_cover(geometry, pixel_aspect, square);
    size = geometry->scaled = fit_size(shape, size);
    if (!fp_check_image_size(size.width, size.height, error) || !check_crop(shape, size, error))
        return false;
    fp_size crop = {.width = shape->crop_width, .height = shape->crop_height};
    keep_centre(geometry, crop.width ? crop : size);
    return true;
}

fp_scaling fp_scaling_of(const fp_shape *shape) {
    bool cuts_first = shape->box_width || shape->cover_width;
    if (shape->interpolation == FP_BICUBIC)
        return cuts_first ? FP_BOX_BICUBIC : FP_WHOLE_BICUBIC;
    return cuts_first || shape->interpolation == FP_BILINEAR ? FP_BOX_BILINEAR : FP_WHOLE_BICUBIC;
}

bool fp_find_geometry(const fp_shape *shape, const fp_video_info *video, double pixel_aspect,
                      fp_geometry *geometry, fp_error *error) {
    *geometry = (fp_geometry){.is_mirrored = video->warnings & FP_MIRRORED,
                              .rotation = video->rotation,
                              .upright = {.width = video->width, .height = video->height},
                              .scaling = fp_scaling_of(shape),
                              .flip = shape->flip};
    if (!find_box(shape, geometry, error))
        return false;
    if (!shape->cover_width)
        return find_size(shape, pixel_aspect, geometry, error);
    /* Only the kept part is ever made, so the scaled size needs no limit. */
    fp_size cover = {.width = shape->cover_width, .height = shape->cover_height};
    geometry->scaled = scale_to_cover(geometry, pixel_aspect, cover);
    keep_centre(geometry, cover);
    return true;
}

/* The nearest even number, but not above `most`. */
static int even_side(double side, double most) {
    return side_from_multiples(fmin(rint(side / 2), floor(most / 2)), 2);
}

bool fp_find_copy_geometry(const fp_shape *given, const fp_video_info *video, double pixel_aspect,
                           fp_geometry *geometry, fp_error *error) {
    fp_shape shape = *given;
    if (!shape.box_width)
        fp_shape_set_box(&shape, (fp_rect){.width = video->width, .height = video->height});
    shape.size_multiple =
        shape.size_multiple % 2 ? 2 * shape.size_multiple : FP_MAX(shape.size_multiple, 2);
    if (!shape.width && !shape.cover_width) {
        bool is_sideways = video->rotation % 180;
        double width = shape.box_width * (is_sideways ? 1 : pixel_aspect);
        double height = shape.box_height * (is_sideways ? pixel_aspect : 1);
        double scale = shape.short_side ? fmin(shape.short_side / fmin(width, height), 1) : 1;
        shape.width = even_side(width * scale, ceil(width));
        shape.height = even_side(height * scale, ceil(height));
    }
    return fp_find_geometry(&shape, video, pixel_aspect, geometry, error);
}

/* A place along one side of the upright picture, in the part that is kept of it. */
static int shaped_place(int place, int box_start, int box_length, int scaled, int kept_start,
                        int kept_length) {
    double shaped = rint((double)(place - box_start) * scaled / box_length) - kept_start;
    return (int)fmin(fmax(shaped, 0), kept_length);
}

static int shaped_x(const fp_geometry *g, int x) {
    return shaped_place(x, g->box.left, g->box.width, g->scaled.width, g->kept.left, g->kept.width);
}

static int shaped_y(const fp_geometry *g, int y) {
    return shaped_place(y, g->box.top, g->box.height, g->scaled.height, g->kept.top,
                        g->kept.height);
}

fp_rect fp_shaped_box(const fp_geometry *g, fp_rect box) {
    fp_rect shaped = {.left = shaped_x(g, box.left), .top = shaped_y(g, box.top)};
    shaped.width = shaped_x(g, box.left + box.width) - shaped.left;
    shaped.height = shaped_y(g, box.top + box.height) - shaped.top;
    if (shaped.width && shaped.height)
        return shaped;
    return (fp_rect){.width = g->kept.width, .height = g->kept.height};
}

bool fp_same_geometry(const fp_geometry *a, const fp_geometry *b) {
    return a->is_mirrored == b->is_mirrored && a->rotation == b->rotation &&
           a->scaling == b->scaling && a->flip == b->flip &&
           !memcmp(&a->upright, &b->upright, sizeof a->upright) && fp_same_rect(a->box, b->box) &&
           !memcmp(&a->scaled, &b->scaled, sizeof a->scaled) && fp_same_rect(a->kept, b->kept);
}

/* Checks that need no video ------------------------------------------------------------------- */

static bool check_members(const fp_shape *shape, fp_error *error) {
    const int64_t sizes[] = {shape->width,        shape->height,        shape->short_side,
                             shape->crop_width,   shape->crop_height,   shape->max_pixels,
                             shape->min_pixels,   shape->size_multiple, shape->cover_width,
                             shape->cover_height, shape->box_width,     shape->box_height};
    for (size_t i = 0; i < FP_COUNT(sizes); i++)
        if (sizes[i] < 0)
            return fp_bad_argument(error, "the shape has a negative size");
    if (!shape->width != !shape->height || (shape->width && shape->short_side))
        return fp_bad_argument(error, "a shape has both width and height, or else short_side");
    if (!shape->crop_width != !shape->crop_height)
        return fp_bad_argument(error, "a shape has both crop_width and crop_height, or neither");
    if (!shape->cover_width != !shape->cover_height)
        return fp_bad_argument(error, "a shape has both cover_width and cover_height, or neither");
    bool has_box = shape->box_left || shape->box_top || shape->box_width || shape->box_height;
    if (has_box && (!shape->box_width || !shape->box_height))
        return fp_bad_argument(error, "a box has both box_width and box_height");
    if (shape->box_left < 0 || shape->box_top < 0)
        return fp_bad_argument(error, "a box at (%d, %d) starts outside the picture",
                               shape->box_left, shape->box_top);
    if ((unsigned)shape->interpolation > FP_BICUBIC)
        return fp_bad_argument(error, "interpolation is no fp_interpolation");
    if ((unsigned)shape->layout > FP_CTHW)
        return fp_bad_argument(error, "layout is no fp_array_layout");
    return true;
}

static bool check_agreement(const fp_shape *shape, fp_error *error) {
    bool has_size = shape->width || shape->short_side;
    if (shape->cover_width && (has_size || fp_shape_is_fitted(shape)))
        return fp_bad_argument(error, "a cover is the pictures' size, so it goes with no other "
                                      "size, crop, multiple or number of pixels");
    if (shape->max_pixels && has_size)
        return fp_bad_argument(error, "a shape has a size or max_pixels, and not both");
    if (shape->min_pixels && has_size)
        return fp_bad_argument(error, "a shape has a size or min_pixels, and not both");
    if (shape->max_pixels && shape->min_pixels > shape->max_pixels)
        return fp_bad_argument(
            error, "the least number of pixels, %" PRId64 ", is above the most, %" PRId64,
            shape->min_pixels, shape->max_pixels);
    if (shape->min_pixels > FP_MAX_IMAGE_AREA)
        return fp_bad_argument(error, "min_pixels is past the limit of %d", FP_MAX_IMAGE_AREA);
    return true;
}

/* Whether the scaled size is the same for every video. */
static bool has_fixed_size(const fp_shape *shape) {
    return shape->width || (shape->box_width && !fp_shape_squares_pixels(shape));
}

/* The smallest width and height that the shape can scale to, whatever the video. */
static fp_size least_size(const fp_shape *shape) {
    if (shape->cover_width)
        return (fp_size){.width = shape->cover_width, .height = shape->cover_height};
    if (shape->width)
        return fit_size(shape, (fp_size){.width = shape->width, .height = shape->height});
    if (has_fixed_size(shape))
        return fit_size(shape, (fp_size){.width = shape->box_width, .height = shape->box_height});
    fp_shape rounding = {.size_multiple = shape->size_multiple};
    return fit_size(&rounding, (fp_size){.width = shape->short_side, .height = shape->short_side});
}

static bool check_room_for_crop(const fp_shape *shape, fp_error *error) {
    fp_size least = least_size(shape);
    int width = shape->crop_width, height = shape->crop_height;
    if (has_fixed_size(shape))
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
    if (!check_members(shape, error) || !check_agreement(shape, error))
        return false;
    if (check_sizes(shape, error))
        return true;
    error->cause = FP_BAD_ARGUMENT;
    return false;
}
