/* A picture of 8-bit red, green and blue. */
#ifndef FP_VIDEO_SHAPE_H
#define FP_VIDEO_SHAPE_H

#include <stddef.h>
#include <stdint.h>

#include "lib/util/error.h"

typedef struct {
    uint8_t *pixels;
    int width, height;
    size_t stride; /* bytes from one row to the next */
} fp_image;

/* Fails for a size past the limits. */
bool fp_check_image_size(int width, int height, fp_error *error);

/* The size that a shape gives a video's pictures, and the part of them that it keeps. */

typedef struct {
    int width, height;
} fp_size;

/* Fails with FP_BAD_ARGUMENT for a shape that no video could take. */
bool fp_check_shape(const fp_shape *shape, fp_error *error);

/* Whether it has any of the members that round, limit or crop a size. */
static inline bool fp_shape_is_fitted(const fp_shape *shape) {
    return shape->crop_width || shape->max_pixels || shape->size_multiple;
}

/* The size after a rotation by a multiple of 90 degrees. */
static inline fp_size fp_rotate_size(fp_size size, int degrees) {
    return degrees % 180 ? (fp_size){.width = size.height, .height = size.width} : size;
}

/* Gives *exact the width and height that `shape` scales a video to, and the shape's crop. The video
 * is `coded` before its `rotation`. `pixel_aspect` matters only to a shape with a short side. */
bool fp_exact_shape(const fp_shape *shape, fp_size coded, int rotation, double pixel_aspect,
                    fp_shape *exact, fp_error *error);

/* The size of the pictures that an exact shape gives, after its crop. */
fp_size fp_picture_size(const fp_shape *exact);

/* Narrows an image of the shape's width and height to its central crop. No pixel is copied. */
void fp_crop_image(const fp_shape *exact, fp_image *image);

#endif
